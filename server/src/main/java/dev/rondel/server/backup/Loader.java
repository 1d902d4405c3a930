package dev.rondel.server.backup;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.Staging;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import dev.rondel.vnode.protocol.DataLayer;
import dev.rondel.vnode.protocol.FailedException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Merges a backup's copies into this node's values. A small object is sent to each of its primaries; anything else to
 * the first, which leaves hints for the others. Merging is idempotent, so a restore that was cut short can run again.
 */
final class Loader {
    private final Site site;
    private final Values values;
    private final Hints hints;
    /** The merge that waits for more pieces. A restore sends one value at a time. */
    private @Nullable Staging staging;

    private Bytes stagedKey = Bytes.EMPTY;
    private long loads;

    Loader(DataLayer data) {
        site = data.site();
        values = data.values();
        hints = data.hints();
    }

    /** The nodes that are to {@link #load} the piece. */
    List<NodeId> loadersOf(Piece piece) {
        ValueId id = idOf(piece);
        List<NodeId> primaries = site.primaries(id);
        return goesToEveryPrimary(id, piece) ? primaries : primaries.subList(0, 1);
    }

    /**
     * That saves a hint and two round trips for each replica. A data type may need a merge by steps, which anti-entropy
     * would cut short if another replica finished first; and a large object would be in memory once for each primary.
     */
    private static boolean goesToEveryPrimary(ValueId id, Piece piece) {
        return id.props().dataType() == null && piece.copy().summary().tally().bytes() <= Page.BYTES;
    }

    private ValueId idOf(Piece piece) {
        ValueId id = site.idOf(piece.key());
        if (id == null) throw new RefusedException("a value's bucket type is not active");
        return id;
    }

    /** Takes the place of any load that is under way, whose restore must have given up. */
    void load(List<Piece> pieces, Reply<Bytes> reply) {
        if (!pieces.isEmpty() && pieces.getFirst().isFirst()) abandon();
        loads++;
        goOn(new ArrayDeque<>(pieces), reply);
    }

    /** Goes on until the pieces run out or one needs a merge by steps, and then waits for the disk. */
    private void goOn(Deque<Piece> pieces, Reply<Bytes> reply) {
        // A copy still to come may be older than a tombstone that has been loaded.
        values.remains().hold();
        while (staging == null || staging.needsPage()) {
            if (pieces.isEmpty()) {
                afterSync(reply, () -> reply.ok(Bytes.EMPTY));
                return;
            }
            take(pieces.pop());
        }
        if (staging.step()) {
            staging = null;
            owe(requireNonNull(site.idOf(stagedKey)));
        }
        afterSync(reply, () -> goOn(pieces, reply));
    }

    private void abandon() {
        if (staging != null) staging.abandon();
        staging = null;
    }

    private void take(Piece piece) {
        if (piece.isFirst()) {
            abandon();
            ValueId id = idOf(piece);
            LocalValue value = values.open(id);
            if (piece.isLast() && value.isEmbedded()) {
                values.merge(value, piece.copy());
                if (!goesToEveryPrimary(id, piece) || isMoving(id)) owe(id);
                return;
            }
            staging = values.stage(id, piece.copy().context());
            stagedKey = piece.key();
        }
        if (staging == null || !stagedKey.equals(piece.key()))
            throw new RefusedException("it has lost the start of a large value");
        staging.offer(piece.rows(), piece.isLast());
    }

    /** If so, the node that routed the piece may not have known all who need it. */
    private boolean isMoving(ValueId id) {
        return !site.isSettled() || !site.isKeeper(id);
    }

    private void owe(ValueId id) {
        Batch batch = new Batch();
        hints.add(batch, id.key(), site.keepers(id));
        site.store().write(batch);
    }

    private void afterSync(Reply<Bytes> reply, Runnable next) {
        long load = loads;
        site.store()
                .whenDurable(isDurable -> Steward.guarded(reply, () -> {
                    if (!isDurable) throw FailedException.unavailable("its disk failed to sync");
                    if (load != loads) throw new RefusedException("another restore has taken over");
                    next.run();
                }));
    }
}
