package dev.rondel.vnode.local;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.Batch;
import dev.rondel.storage.Store;
import dev.rondel.vnode.Counts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Durable notes that another node may lack something that this one holds of a key. A hint names the key and no more,
 * so a key written a million times has one, and handing it off sends only what the target then lacks.
 */
public final class Hints {
    /** The stamp changes whenever the hint is renewed, so that an older delivery does not remove it. */
    public record Hint(NodeId target, Bytes key, Bytes stamp) {}

    private final Site site;
    private final Store store;

    /** Every node that hints are held for, and some whose last hint has just gone. */
    private final Set<NodeId> targets = new TreeSet<>();

    private long nextStamp;

    public Hints(Site site) {
        this.site = site;
        this.store = site.store();
        nextStamp = site.loop().random().nextLong();
        for (NodeId target = targetFrom(Bytes.EMPTY);
                target != null;
                target = targetFrom(name(target).prefixEnd())) {
            targets.add(target);
        }
    }

    private @Nullable NodeId targetFrom(Bytes from) {
        try (Cursor cursor = Area.HINTS.scanFrom(store, from)) {
            return cursor.next() ? NodeId.decode(new Decoder(cursor.key())) : null;
        }
    }

    public List<NodeId> targets() {
        return List.copyOf(targets);
    }

    /** Leaves out this node itself. */
    public void add(Batch batch, Bytes key, Collection<NodeId> nodes) {
        for (NodeId target : nodes) {
            if (target.equals(site.self())) continue;
            area(target)
                    .into(batch)
                    .putRow(key, new Encoder(Long.BYTES).fixed64(nextStamp++).toBytes());
            targets.add(target);
            site.counts().add(Counts.Event.HINTS_STORED);
        }
    }

    /** Up to this many of the target's hints, from a key on. */
    public List<Hint> read(NodeId target, Bytes from, int limit) {
        List<Hint> hints = new ArrayList<>();
        try (Cursor cursor = area(target).scanFrom(store, from)) {
            while (hints.size() < limit && cursor.next()) hints.add(new Hint(target, cursor.key(), cursor.value()));
        }
        if (hints.isEmpty() && from.isEmpty()) targets.remove(target);
        return hints;
    }

    public boolean isCurrent(Hint hint) {
        return hint.stamp.equals(area(hint.target).in(store).row(hint.key));
    }

    /** Whether the hint's key is owed to anyone else. */
    public boolean hasOthers(Hint hint) {
        return targets.stream()
                .anyMatch(target ->
                        !target.equals(hint.target) && area(target).in(store).row(hint.key) != null);
    }

    /** Whether the key is owed to anyone. */
    public boolean isOwed(Bytes key) {
        return targets.stream().anyMatch(target -> area(target).in(store).row(key) != null);
    }

    public void remove(Batch batch, Hint hint) {
        area(hint.target).into(batch).deleteRow(hint.key);
    }

    private static Area area(NodeId target) {
        return Area.HINTS.within(name(target));
    }

    private static Bytes name(NodeId target) {
        Encoder out = new Encoder();
        target.encode(out);
        return out.toBytes();
    }
}
