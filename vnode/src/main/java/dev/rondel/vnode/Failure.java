package dev.rondel.vnode;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a request was not carried out. A write that missed its quorum or timed out may still have been stored.
 *
 * @param wanted a quorum or a limit
 * @param got the replicas that answered, or the size or count that broke the limit
 * @param notPresent the member or field of {@link Reason#NOT_PRESENT}
 * @param message the cause in words, for the reasons that Riak has no term for
 */
public record Failure(
        Reason reason, long wanted, long got, @Nullable Field notPresent, String message) {
    /** The order is part of the message format. */
    public enum Reason {
        TIMEOUT,
        OVERLOAD,
        UNKNOWN_TYPE,
        R_UNSATISFIED,
        PR_UNSATISFIED,
        DW_UNSATISFIED,
        PW_UNSATISFIED,
        NODE_CONFIRMS_UNSATISFIED,
        INSUFFICIENT_VNODES,
        INSUFFICIENT_NODES,
        ALL_NODES_DOWN,
        TOO_LARGE,
        TOO_MANY_SIBLINGS,
        NOT_PRESENT,
        /** A vclock or context that Rondel did not issue; see the message. */
        BAD_CONTEXT,
        /** The request is wrong in itself or past a limit; see the message. */
        REFUSED,
        /** The request is sound but cannot be served now; see the message. */
        UNAVAILABLE
    }

    private static final List<Reason> REASONS = List.of(Reason.values());

    public static Failure of(Reason reason) {
        return of(reason, 0, 0);
    }

    public static Failure of(Reason reason, long wanted, long got) {
        return new Failure(reason, wanted, got, null, "");
    }

    public static Failure of(Reason reason, String message) {
        return new Failure(reason, 0, 0, null, message);
    }

    public static Failure of(RefusedException refusal) {
        Reason reason = refusal.notPresent() == null ? Reason.REFUSED : Reason.NOT_PRESENT;
        return new Failure(reason, 0, 0, refusal.notPresent(), String.valueOf(refusal.getMessage()));
    }

    public void encode(Encoder out) {
        out.u8(REASONS.indexOf(reason)).varint(wanted).varint(got).bool(notPresent != null);
        if (notPresent != null) notPresent.encode(out);
        out.text(message);
    }

    public static Failure decode(Decoder in) {
        return new Failure(in.oneOf(REASONS), in.varint(), in.varint(), in.bool() ? Field.decode(in) : null, in.text());
    }
}
