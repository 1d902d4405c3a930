package dev.rondel.vnode.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.Batch;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves data when the ring changes, by writing hints: for each key's new primaries while a next ring is being filled,
 * and for all its keepers if this node is no longer one. {@link Handoff} does the rest, so a transfer is durable,
 * throttled and resumed like any hint. Old owners serve until every one of them has reported that it is finished.
 */
final class Rebalance {
    private static final Logger LOG = LoggerFactory.getLogger(Rebalance.class);
    private static final int KEYS_PER_STEP = 2_000;

    private final Parts parts;
    private final Site site;
    private final Cluster.Handover handover;
    private final Deque<Bytes> keys = new ArrayDeque<>();

    /** The nodes that this sweep has written hints for, as new primaries, and that have not yet had them all. */
    private final Set<NodeId> newOwners = new HashSet<>();

    private long ringVersion = -1;
    private int nextPartition;
    private boolean isStepping;
    private boolean hasReported;

    Rebalance(Parts parts) {
        this.parts = parts;
        this.site = parts.site();
        this.handover = site.cluster().registerHandover("values");
    }

    boolean isNewOwner(NodeId node) {
        return newOwners.contains(node);
    }

    void tick() {
        if (ringVersion != site.ringVersion()) {
            ringVersion = site.ringVersion();
            nextPartition = 0;
            hasReported = false;
            keys.clear();
            newOwners.clear();
        }
        if (isStepping) return;
        if (!isSwept()) step();
        if (!isSwept() || hasReported || site.cluster().state().nextRing() == null) return;
        newOwners.retainAll(parts.hints().targets());
        hasReported = newOwners.isEmpty();
        if (hasReported) handover.finished(site.cluster().state().ringVersion());
    }

    private boolean isSwept() {
        return keys.isEmpty() && nextPartition == site.cluster().state().ring().size();
    }

    private void step() {
        if (keys.isEmpty())
            site.store().forEachObject(nextPartition++, (key, hash) -> {
                if (!owedTo(key).isEmpty()) keys.add(key);
            });
        Batch batch = new Batch();
        List<Bytes> some = keys.stream().limit(KEYS_PER_STEP).toList();
        for (Bytes key : some) {
            List<NodeId> owed = owedTo(key);
            parts.hints().add(batch, key, owed);
            if (site.cluster().state().nextRing() != null) newOwners.addAll(owed);
        }
        try {
            if (!some.isEmpty()) site.store().write(batch);
        } catch (WriteRefusedException refusal) {
            LOG.debug("Transfers wait for the disk", refusal);
            return;
        }
        some.forEach(unused -> keys.pop());
        isStepping = true;
        site.store().whenDurable(durable -> {
            isStepping = false;
            if (durable) tick();
        });
    }

    private List<NodeId> owedTo(Bytes key) {
        ValueId id = site.idOf(key);
        if (id == null) return List.of();
        if (!site.isKeeper(id)) return site.keepers(id);
        List<NodeId> primaries = site.primaries(id);
        if (!primaries.contains(site.self())) return List.of();
        return site.nextPrimaries(id).stream()
                .filter(node -> !primaries.contains(node))
                .toList();
    }
}
