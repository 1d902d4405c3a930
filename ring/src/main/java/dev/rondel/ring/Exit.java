package dev.rondel.ring;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * A member's staged way out.
 *
 * @param successor the newcomer that takes its partitions, or null if they are shared out
 * @param isForced whether it goes at the commit, with nothing asked of it
 */
public record Exit(NodeId node, @Nullable NodeId successor, boolean isForced) {
    static Exit decode(Decoder in) {
        return new Exit(NodeId.decode(in), in.bool() ? NodeId.decode(in) : null, in.bool());
    }

    void encode(Encoder out) {
        node.encode(out);
        out.bool(successor != null);
        if (successor != null) successor.encode(out);
        out.bool(isForced);
    }
}
