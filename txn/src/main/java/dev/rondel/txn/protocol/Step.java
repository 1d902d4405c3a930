package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.txn.Op;
import java.util.List;

/**
 * An op as replicas see it.
 *
 * @param since the key must have no version above this
 * @param value as in {@link Version}
 */
record Step(Bytes address, Op.Action action, long since, Bytes value) {
    private static final List<Op.Action> ACTIONS = List.of(Op.Action.values());

    static Step decode(Decoder in) {
        return new Step(in.bytes(), in.oneOf(ACTIONS), in.varint(), in.bytes());
    }

    void encode(Encoder out) {
        out.bytes(address).u8(ACTIONS.indexOf(action)).varint(since).bytes(value);
    }

    boolean writes() {
        return action != Op.Action.HOLD;
    }

    /** For a step on the same key: holds share it, and a write needs it alone. */
    boolean excludes(Step other) {
        return writes() || other.writes();
    }
}
