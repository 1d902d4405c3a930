package dev.rondel.vnode.local;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A value's record in the log. An embedded value's rows follow it there; those of a value stored by reference are in
 * the ordered store.
 *
 * @param actor what this node last wrote the value as; it is never replicated, nor inferred from a context
 * @param reference null if the value is embedded
 */
record Header(
        @Nullable Actor actor, Summary summary, @Nullable Reference reference) {
    static final Header ABSENT = new Header(null, Summary.EMPTY, null);

    private static final int FORMAT = 1;

    /**
     * Where the rows and recent deltas are.
     *
     * @param generation which of two areas holds the rows; a state merge fills the other, then flips this
     * @param logStart the position of the oldest delta that may still be in the {@link DeltaLog}
     */
    record Reference(int generation, long logStart, long logEnd) {
        int otherGeneration() {
            return 1 - generation;
        }
    }

    void encode(Encoder out) {
        out.u8(FORMAT).bool(actor != null);
        if (actor != null) actor.encode(out);
        summary.encode(out);
        out.bool(reference != null);
        if (reference != null)
            out.u8(reference.generation).varint(reference.logStart).varint(reference.logEnd);
    }

    static Header decode(Decoder in) {
        in.format("a value", FORMAT);
        return new Header(
                in.bool() ? Actor.decode(in) : null,
                Summary.decode(in),
                in.bool() ? new Reference(in.u8(), in.varint(), in.varint()) : null);
    }
}
