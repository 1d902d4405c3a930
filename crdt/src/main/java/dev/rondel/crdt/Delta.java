package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.ArrayList;
import java.util.List;

/** One update as replicas receive it. Deltas commute, and applying one twice changes nothing. */
public record Delta(Dot dot, List<Effect> effects) {
    private static final int ENCODING_SLACK = 64;

    public Bytes encode() {
        int size = ENCODING_SLACK;
        for (Effect effect : effects) {
            size += effect.path().length()
                    + (effect.payload() == null ? 0 : effect.payload().length())
                    + Integer.BYTES;
        }
        Encoder out = new Encoder(size);
        dot.encode(out);
        out.varint(effects.size());
        CausalContext previous = CausalContext.EMPTY;
        for (Effect effect : effects) {
            // The removes of one update all carry the client's context, which is written once.
            boolean sameDrops = effect.drops().equals(previous);
            out.bytes(effect.path())
                    .u8(Effect.Scope.ALL.indexOf(effect.scope()))
                    .bool(sameDrops);
            if (!sameDrops) effect.drops().encode(out);
            out.optionalBytes(effect.payload());
            previous = effect.drops();
        }
        return out.toBytes();
    }

    public static Delta decode(Bytes encoded) {
        Decoder in = new Decoder(encoded);
        Dot dot = Dot.decode(in);
        int count = in.count();
        List<Effect> effects = new ArrayList<>(count);
        CausalContext drops = CausalContext.EMPTY;
        for (int i = 0; i < count; i++) {
            Bytes path = in.bytes();
            Effect.Scope scope = in.oneOf(Effect.Scope.ALL);
            if (!in.bool()) drops = CausalContext.decode(in);
            effects.add(new Effect(path, scope, drops, in.optionalBytes()));
        }
        return new Delta(dot, effects);
    }

    /** The dot of an encoded delta, without decoding the rest. */
    public static Dot dotOf(Bytes encoded) {
        return Dot.decode(new Decoder(encoded));
    }
}
