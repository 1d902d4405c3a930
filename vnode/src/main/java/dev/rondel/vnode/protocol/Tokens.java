package dev.rondel.vnode.protocol;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.vnode.Failure;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The opaque values that clients carry between requests: a format version, a body and a checksum. */
public final class Tokens {
    private static final int CONTEXT = 1;
    private static final int CONTINUATION = 2;
    private static final int SHARD_CONTEXTS = 9;
    private static final int MAX_CONTEXT_BYTES = 1 << 20;

    /** The vclock of a writer who found nothing. Unlike a write with none, it replaces nothing either. */
    public static final Bytes NOTHING_SEEN = encode(CausalContext.EMPTY);

    private Tokens() {}

    /** Null for a key that was never written. */
    public static @Nullable Bytes ofContext(CausalContext context) {
        return context.isEmpty() ? null : encode(context);
    }

    private static Bytes encode(CausalContext context) {
        Encoder out = new Encoder().u8(CONTEXT);
        context.encode(out);
        return seal(out);
    }

    public static @Nullable CausalContext context(@Nullable Bytes token) {
        return token == null ? null : context(token, CONTEXT, CausalContext::decode);
    }

    /** The context of a hashed value, which has one for each shard. */
    public static Bytes ofShardContexts(Consumer<Encoder> encoder) {
        Encoder out = new Encoder().u8(SHARD_CONTEXTS);
        encoder.accept(out);
        return seal(out);
    }

    public static <T> T shardContexts(Bytes token, Function<Decoder, T> decoder) {
        return context(token, SHARD_CONTEXTS, decoder);
    }

    private static <T> T context(Bytes token, int format, Function<Decoder, T> decoder) {
        try {
            if (token.length() > MAX_CONTEXT_BYTES)
                throw new MalformedException("it is longer than " + MAX_CONTEXT_BYTES + " bytes");
            return decoder.apply(new Decoder(unseal(token, format)));
        } catch (MalformedException garbled) {
            throw new FailedException(Failure.of(
                    Failure.Reason.BAD_CONTEXT,
                    "the vclock or context is not one that Rondel issued: " + garbled.getMessage()));
        }
    }

    public static @Nullable Bytes ofContinuation(@Nullable Bytes position) {
        return position == null ? null : seal(new Encoder().u8(CONTINUATION).raw(position));
    }

    /** The selection with the position that its continuation, if it has one, stands for. */
    public static Selection opened(Selection selection) {
        if (!(selection.children() instanceof Selection.Range range) || range.continuation() == null) return selection;
        try {
            Bytes position = unseal(range.continuation(), CONTINUATION);
            return new Selection(
                    selection.path(),
                    new Selection.Range(range.start(), range.end(), range.reverse(), range.maxResults(), position));
        } catch (MalformedException garbled) {
            throw new FailedException(Failure.of(
                    Failure.Reason.REFUSED, "the continuation is not one that Rondel issued: " + garbled.getMessage()));
        }
    }

    public static Bytes seal(Encoder out) {
        return out.raw(checksum(out.toBytes())).toBytes();
    }

    public static Bytes unseal(Bytes token, int format) {
        int end = token.length() - Integer.BYTES;
        if (end < 1 || token.at(0) != format) throw new MalformedException("its format is unknown");
        if (!token.from(end).equals(checksum(token.slice(0, end))))
            throw new MalformedException("its checksum is wrong");
        return token.slice(1, end);
    }

    private static Bytes checksum(Bytes body) {
        return new Encoder(Long.BYTES).fixed64(body.hash64()).toBytes().from(Integer.BYTES);
    }
}
