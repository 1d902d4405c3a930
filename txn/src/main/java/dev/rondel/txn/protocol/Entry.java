package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** One row of a table, on its way between replicas. */
record Entry(Table table, Bytes key, Bytes value) {
    static Entry decode(Decoder in) {
        return new Entry(in.oneOf(Table.ALL), in.bytes(), in.bytes());
    }

    void encode(Encoder out) {
        out.u8(Table.ALL.indexOf(table)).bytes(key).bytes(value);
    }
}
