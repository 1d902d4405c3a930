package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** A child of a map, told from others by name and kind together; or, with {@link Kind#MEMBER}, of a set. */
public record Field(Bytes name, Kind kind) {
    public static Field member(Bytes name) {
        return new Field(name, Kind.MEMBER);
    }

    public static Field decode(Decoder in) {
        return new Field(in.bytes(), Kind.ofCode(in.u8()));
    }

    public void encode(Encoder out) {
        out.bytes(name).u8(kind.code());
    }
}
