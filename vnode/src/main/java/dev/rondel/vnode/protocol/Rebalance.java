package dev.rondel.vnode.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.Backlog;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.local.Note;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.StoredLogbook;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Moves data at each ring version, by writing hints: for each key's new primaries, for those of its primaries that are
 * filling, and for all its keepers if this node is no primary of it. {@link Handoff} does the rest, so a transfer is
 * durable, throttled and resumed like any hint. Old owners serve until every one of them has reported that it is finished.
 */
final class Rebalance {
    private static final int FORMAT = 1;
    private static final int KEYS_PER_STEP = 2_000;

    private final Parts parts;
    private final Site site;
    private final Cluster.Handover handover;
    private final Note progress;
    private final Deque<Bytes> keys = new ArrayDeque<>();

    /** The nodes that must have had all their hints before this one reports. */
    private final Set<NodeId> receivers = new TreeSet<>();

    private long ringVersion;
    private long damageCount;
    private int nextPartition;
    private boolean isStepping;

    Rebalance(Parts parts) {
        this.parts = parts;
        site = parts.site();
        site.cluster().describe(site.settings().rack(), site.settings().transferLimit(), new StoredLogbook(site));
        handover = site.cluster().registerHandover("values");
        progress = new Note(site.store(), "transfers");
        ringVersion = site.ringVersion();
        if (isAwaited()) resume();
    }

    boolean isNewOwner(NodeId node) {
        return receivers.contains(node);
    }

    void tick() {
        // Damage may have taken hints with it, and their absence would pass for their delivery.
        if (ringVersion != site.ringVersion() || damageCount != site.store().damageCount()) {
            damageCount = site.store().damageCount();
            ringVersion = site.ringVersion();
            nextPartition = 0;
            keys.clear();
            receivers.clear();
        }
        Member me = state().member(site.self());
        // A newcomer keeps what it brought until its join is committed, as that may yet be cleared.
        if (me == null || !me.isVoter()) return;
        if (!isStepping && partitionsToScan() > 0) step();
        List<NodeId> targets = parts.hints().targets();
        if (!isStepping && partitionsToScan() == 0) {
            // Hints that are left on a node that goes are lost.
            if (state().isDraining(site.self()))
                targets.stream().filter(this::isExpected).forEach(receivers::add);
            receivers.retainAll(targets);
            if (receivers.isEmpty()) handover.finished(state().ringVersion());
        }
        int ownership = (int) targets.stream().filter(receivers::contains).count();
        site.cluster()
                .announce(new Backlog(isAwaited() ? partitionsToScan() : 0, ownership, targets.size() - ownership));
    }

    private int partitionsToScan() {
        return state().ring().size() - nextPartition + (keys.isEmpty() ? 0 : 1);
    }

    private void step() {
        if (keys.isEmpty())
            site.store().forEachObject(nextPartition++, (key, hash) -> {
                ValueId id = site.idOf(key);
                if (id != null && !owedTo(id).isEmpty()) keys.add(key);
            });
        isStepping = true;
        if (keys.isEmpty()) {
            site.loop().execute(() -> stepped(true));
            return;
        }
        Batch batch = new Batch();
        List<Bytes> some = Stream.generate(keys::pop)
                .limit(Math.min(keys.size(), KEYS_PER_STEP))
                .toList();
        for (Bytes key : some) hint(requireNonNull(site.idOf(key)), batch);
        long version = ringVersion;
        progress.write(encodeProgress(), batch, isDurable -> {
            if (!isDurable && version == ringVersion) keys.addAll(some);
            stepped(isDurable);
        });
    }

    private void stepped(boolean goesOn) {
        isStepping = false;
        if (goesOn) tick();
    }

    private void hint(ValueId id, Batch batch) {
        List<NodeId> owed = owedTo(id);
        parts.hints().add(batch, id.key(), owed);
        if (!isAwaited()) return;
        List<NodeId> heirs = state().isDraining(site.self()) && state().nextRing() == null
                ? site.primaries(id)
                : site.nextPrimaries(id);
        // Going on without every one of a key's heirs would lose it, so then even those marked down are waited for.
        if (heirs.stream().noneMatch(this::isExpected)) receivers.addAll(heirs);
        for (NodeId node : owed) if (isExpected(node)) receivers.add(node);
    }

    private List<NodeId> owedTo(ValueId id) {
        List<NodeId> primaries = site.primaries(id);
        boolean isPrimary = primaries.contains(site.self());
        if (isPrimary && state().awaitedTransfers().isEmpty()) return List.of();
        return site.keepers(id).stream()
                .filter(node -> !node.equals(site.self()) && state().member(node) != null)
                .filter(node -> !isPrimary
                        || !primaries.contains(node)
                        || ((state().isFilling(node) || site.isAddedByResize(node, id)) && isExpected(node)))
                .toList();
    }

    private boolean isExpected(NodeId node) {
        return state().member(node) != null && !state().isDown(node);
    }

    private boolean isAwaited() {
        return state().awaitedTransfers().contains(site.self());
    }

    private Bytes encodeProgress() {
        return new Encoder()
                .u8(FORMAT)
                .fixed64(ringVersion)
                .varint(state().ring().size() - partitionsToScan())
                .list(receivers, NodeId::encode)
                .toBytes();
    }

    private void resume() {
        Bytes saved = progress.read();
        if (saved == null) return;
        Decoder in = new Decoder(saved);
        if (in.u8() != FORMAT || in.fixed64() != ringVersion) return;
        nextPartition = in.smallVarint();
        receivers.addAll(in.list(NodeId::decode));
    }

    private ClusterState state() {
        return site.cluster().state();
    }
}
