package dev.rondel.vnode.local;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.History;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.PackedRows;
import org.jspecify.annotations.Nullable;

/**
 * What one replica tells another of a value.
 *
 * @param rows all of them, or null if they are too many to send along
 */
public record Copy(Summary summary, @Nullable Bytes rows) {
    public static final Copy ABSENT = new Copy(Summary.EMPTY, Bytes.EMPTY);

    public CausalContext context() {
        return summary.context();
    }

    public Copy withoutRows() {
        return new Copy(summary, null);
    }

    /** Whether a replica in the other state would gain anything from this one. */
    public boolean addsTo(Summary other) {
        // Equal contexts with unequal rows should not exist. A merge makes them agree again if they do.
        return !other.context().covers(context())
                || (other.context().equals(context()) && !other.tally().equals(summary.tally()));
    }

    /** A working copy in memory. The rows must be present. */
    public DotKernel open() {
        return new DotKernel(summary, new Overlay(PackedRows.checked(requireNonNull(rows))), History.NONE);
    }

    public void encode(Encoder out) {
        summary.encode(out);
        out.optionalBytes(rows);
    }

    public static Copy decode(Decoder in) {
        return new Copy(Summary.decode(in), in.optionalBytes());
    }
}
