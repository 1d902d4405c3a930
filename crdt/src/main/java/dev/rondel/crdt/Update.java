package dev.rondel.crdt;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * An operation on a whole value.
 *
 * @param context what the client had seen, or null to act on what the replica holds
 */
public record Update(
        Kind kind, Operation operation, @Nullable CausalContext context) {
    public void encode(Encoder out) {
        out.u8(kind.code()).bool(context != null);
        if (context != null) context.encode(out);
        operation.encode(out);
    }

    public static Update decode(Decoder in) {
        Kind kind = Kind.ofCode(in.u8());
        CausalContext context = in.bool() ? CausalContext.decode(in) : null;
        return new Update(kind, Operation.decode(in), context);
    }
}
