package dev.rondel.crdt.rows;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** A row as stored and sent. */
public record RawRow(Bytes key, Bytes value) {
    public static RawRow decode(Decoder in) {
        return new RawRow(in.bytes(), in.bytes());
    }

    public void encode(Encoder out) {
        out.bytes(key).bytes(value);
    }
}
