package dev.rondel.vnode.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.ValueId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells the stale primaries that a read met where to catch up from. It waits for the next tick: most differences are
 * writes still in flight, and a hot key then costs one message a tick and not one a read.
 */
final class ReadRepair {
    private static final int MAX_WAITING = 10_000;

    private record Gap(Bytes key, NodeId stale, NodeId source) {}

    private record Repair(int partition, Copy copy) {}

    private final Parts parts;
    private final Map<Gap, Repair> waiting = new LinkedHashMap<>();

    ReadRepair(Parts parts) {
        this.parts = parts;
    }

    void consider(ValueId id, List<Read.Answer> answers) {
        for (Read.Answer stale : answers) {
            for (Read.Answer source : answers) {
                if (!stale.isPrimary()
                        || source.copy().summary().equals(stale.copy().summary())) continue;
                if (waiting.size() < MAX_WAITING
                        && source.copy().addsTo(stale.copy().summary())) {
                    // Without the rows, so that a repair which is held up brings what the source has then.
                    waiting.put(
                            new Gap(id.key(), stale.node(), source.node()),
                            new Repair(id.partition(), source.copy().withoutRows()));
                }
            }
        }
    }

    void tick() {
        waiting.forEach((gap, repair) -> {
            parts.site().counts().add(Counts.Event.READ_REPAIRS);
            parts.calls().tell(gap.stale, repair.partition, new Request.Offer(gap.key, gap.source, false, repair.copy));
        });
        waiting.clear();
    }
}
