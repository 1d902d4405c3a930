package dev.rondel.server.backup;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.codec.Bytes;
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
 * Merges a backup's copies into this node's values, and leaves hints that take them to the other replicas. Merging is
 * idempotent, so a restore that was cut short can simply run again.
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

    ValueId idOf(Piece piece) {
        ValueId id = site.idOf(piece.key());
        if (id == null) throw new RefusedException("a value's bucket type is not active");
        return id;
    }

    /** Takes the place of any load that is under way, whose restore must have given up. */
    void load(List<Piece> pieces, Reply<Bytes> reply) {
        if (!pieces.isEmpty() && pieces.get(0).isFirst()) abandon();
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
                owe(id);
                return;
            }
            staging = values.stage(id, piece.copy().context());
            stagedKey = piece.key();
        }
        if (staging == null || !stagedKey.equals(piece.key()))
            throw new RefusedException("it has lost the start of a large value");
        staging.offer(piece.rows(), piece.isLast());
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
