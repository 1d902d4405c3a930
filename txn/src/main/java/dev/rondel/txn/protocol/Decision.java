package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.txn.Outcome;
import java.util.List;

/**
 * The value of a transaction's register.
 *
 * @param outcome committed or aborted
 * @param request a digest of the request that the id is bound to; 0 if the proposer had none
 * @param effects a digest of what is written. Two sends of a data type's operation can work out different values.
 */
record Decision(Outcome outcome, long request, long effects) {
    static final Decision ABANDONED = abort(Outcome.Cause.ABANDONED, 0);

    private static final List<Outcome.Cause> CAUSES = List.of(Outcome.Cause.values());

    static Decision abort(Outcome.Cause cause, long request) {
        return new Decision(new Outcome.Aborted(cause, 0, 0), request, 0);
    }

    static Decision decode(Decoder in) {
        Outcome outcome = in.bool()
                ? new Outcome.Committed(in.varint())
                : new Outcome.Aborted(in.oneOf(CAUSES), in.smallVarint(), in.varint());
        return new Decision(outcome, in.fixed64(), in.fixed64());
    }

    static Decision of(Bytes value) {
        return decode(new Decoder(value));
    }

    void encode(Encoder out) {
        if (outcome instanceof Outcome.Aborted aborted) {
            out.bool(false)
                    .u8(CAUSES.indexOf(aborted.cause()))
                    .varint(aborted.op())
                    .varint(aborted.time());
        } else {
            out.bool(true).varint(commitTime());
        }
        out.fixed64(request).fixed64(effects);
    }

    Bytes toBytes() {
        Encoder out = new Encoder();
        encode(out);
        return out.toBytes();
    }

    /** 0 for an abort. */
    long commitTime() {
        return outcome instanceof Outcome.Committed committed ? committed.time() : 0;
    }

    boolean commits(long digestOfEffects) {
        return outcome instanceof Outcome.Committed && effects == digestOfEffects;
    }
}
