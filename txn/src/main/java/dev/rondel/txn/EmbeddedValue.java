package dev.rondel.txn;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketProps;
import dev.rondel.crdt.Actor;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Draft;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.History;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.Traversal;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.PackedRows;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.protocol.FailedException;
import dev.rondel.vnode.protocol.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A counter, set or map as the value of one version: all its rows in one record. The updates of a key are serial, so
 * one actor makes them all, from the key's creation to its deletion.
 */
public final class EmbeddedValue {
    private static final int FORMAT = 1;

    private final Actor actor;
    private final DotKernel kernel;

    private EmbeddedValue(Actor actor, DotKernel kernel) {
        this.actor = actor;
        this.kernel = kernel;
    }

    /**
     * The selected part of a row's value, in one batch.
     *
     * @throws FailedException if the selection does not fit the kind, or its continuation is not one of ours
     */
    public static Page read(@Nullable Content value, Kind kind, Selection selection) {
        DotKernel kernel = value == null ? DotKernel.empty() : decode(value).kernel;
        try {
            Traversal traversal = new Traversal(kernel.rows(), kind, Tokens.opened(selection));
            List<Element> elements = new ArrayList<>();
            while (!traversal.isDone()) elements.addAll(traversal.next(Transactions.MAX_WRITE_BYTES));
            return new Page(
                    Tokens.ofContext(kernel.context()),
                    traversal.found(),
                    traversal.tally().children(),
                    traversal.tally().bytes(),
                    elements,
                    Tokens.ofContinuation(traversal.continuation()),
                    null);
        } catch (RefusedException refusal) {
            throw new FailedException(Failure.of(refusal));
        }
    }

    /**
     * The value after an op's operation. The same arguments give the same bytes on any node.
     *
     * @throws FailedException if the operation cannot be done
     */
    public static Content after(@Nullable Content before, Op op, BucketProps props, TxnId id) {
        EmbeddedValue value =
                before == null ? new EmbeddedValue(new Actor(id.low(), 0), DotKernel.empty()) : decode(before);
        CausalContext seen = Tokens.context(op.context());
        // Dots that the value lacks are from before a deletion, and will never arrive.
        if (seen != null) seen = seen.minus(seen.minus(value.kernel.context()));
        Kind kind = requireNonNull(props.dataType()).kind();
        try {
            Update update = new Update(kind, requireNonNull(op.operation()), seen);
            Draft.apply(value.kernel, value.actor, update, id.timeMicros(), props.hllPrecision());
        } catch (RefusedException refusal) {
            throw new FailedException(Failure.of(refusal));
        }
        return new Content(value.encode(), null, null, null, List.of(), List.of(), List.of(), false, 0);
    }

    private static EmbeddedValue decode(Content value) {
        Decoder in = new Decoder(value.value());
        in.format("a version of a data type", FORMAT);
        Actor actor = Actor.decode(in);
        Summary summary = Summary.decode(in);
        Overlay rows = new Overlay(PackedRows.checked(in.rest()));
        return new EmbeddedValue(actor, new DotKernel(summary, rows, History.NONE));
    }

    private Bytes encode() {
        Encoder out = new Encoder().u8(FORMAT);
        actor.encode(out);
        kernel.summary().encode(out);
        kernel.rows().pack(Bytes.EMPTY, Overlay.END, out);
        return out.toBytes();
    }
}
