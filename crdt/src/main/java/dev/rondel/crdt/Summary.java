package dev.rondel.crdt;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * All of a value but its rows. Its size does not depend on theirs.
 *
 * @param context exactly the updates that have been applied
 * @param deferredDrops how many drops wait for their dots
 * @param awaited covers every dot that those drops wait for
 */
public record Summary(CausalContext context, Tally tally, int deferredDrops, CausalContext awaited) {
    public static final Summary EMPTY = new Summary(CausalContext.EMPTY, Tally.ZERO, 0, CausalContext.EMPTY);

    /** Equal on replicas that hold the same state; 0 only for a key that was never written. */
    public long hash() {
        if (context.isEmpty()) return 0;
        Encoder out = new Encoder().fixed64(tally.digest());
        context.encode(out);
        return out.toBytes().hash64() | 1;
    }

    public void encode(Encoder out) {
        context.encode(out);
        tally.encode(out);
        awaited.encode(out.varint(deferredDrops));
    }

    public static Summary decode(Decoder in) {
        return new Summary(CausalContext.decode(in), Tally.decode(in), in.smallVarint(), CausalContext.decode(in));
    }
}
