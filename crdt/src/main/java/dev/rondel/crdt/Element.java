package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.math.BigInteger;

/**
 * One step of a value as read, in document order: a set or map is followed by its children, one level deeper. A
 * top-level counter or hll is a single element with no name.
 *
 * @param depth 0 for the children of the selected set or map
 * @param payload a register's value; for other kinds see the accessors
 */
public record Element(int depth, Field field, Bytes payload) {
    /** A counter's value, which concurrent updates can push past 64 bits, or an hll's estimate. */
    public BigInteger number() {
        return Leaves.number(payload);
    }

    /** A flag's value. */
    public boolean isEnabled() {
        return !payload.isEmpty();
    }

    public void encode(Encoder out) {
        field.encode(out.u8(depth));
        out.bytes(payload);
    }

    public static Element decode(Decoder in) {
        return new Element(in.u8(), Field.decode(in), in.bytes());
    }
}
