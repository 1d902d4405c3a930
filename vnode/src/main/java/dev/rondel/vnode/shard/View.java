package dev.rondel.vnode.shard;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Draft;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.History;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Tally;
import dev.rondel.crdt.Traversal;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.storage.Store;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.protocol.FailedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One replica's copy of a shard as it stood at one moment, with any deltas that it lacked laid over it in memory. */
final class View implements AutoCloseable {
    private final LocalValue value;
    private final Store.Snapshot snapshot;
    private DotKernel state;
    private @Nullable Traversal traversal;

    View(LocalValue value, Store.Snapshot snapshot) {
        this.value = value;
        this.snapshot = snapshot;
        state = asStored();
    }

    private DotKernel asStored() {
        // The log is read as it is now. It may have lost deltas since, which it then says, but cannot have changed any.
        History history = value.isEmbedded() ? History.NONE : value.log();
        return new DotKernel(value.summary(), new Overlay(value.rowsIn(snapshot)), history);
    }

    /** Starts again from the snapshot, forgetting whatever was drafted on it. */
    void layOver(List<Bytes> deltas) {
        state = asStored();
        try {
            for (Bytes delta : deltas) state.apply(Delta.decode(delta));
        } catch (RefusedException tooLarge) {
            throw FailedException.unavailable("a large remove has yet to reach one of the value's shards");
        }
    }

    CausalContext context() {
        return state.context();
    }

    List<Mark> marks() {
        return Mark.allIn(state.rows());
    }

    Delta draft(Update update, Actor actor, long nowMicros) {
        return Draft.apply(state, actor, update, nowMicros, value.id().props().hllPrecision());
    }

    void select(Selection selection) {
        traversal = new Traversal(state.rows(), ShardKeys.kindOf(value.id().props()), selection);
    }

    Task.Slice next(int maxBytes) {
        Traversal reading = requireNonNull(traversal);
        List<Element> elements = reading.next(maxBytes);
        Tally tally = reading.tally();
        return new Task.Slice(reading.found(), tally.children(), tally.bytes(), elements, reading.isDone());
    }

    @Override
    public void close() {
        snapshot.close();
    }
}
