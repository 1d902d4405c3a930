package dev.rondel.vnode;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** Riak's write options, resolved to numbers no greater than {@code nVal}. */
public record WriteOptions(int nVal, int w, int dw, int pw, int nodeConfirms, boolean sloppy, long timeoutMillis) {
    public void encode(Encoder out) {
        out.varint(nVal)
                .varint(w)
                .varint(dw)
                .varint(pw)
                .varint(nodeConfirms)
                .bool(sloppy)
                .varint(timeoutMillis);
    }

    public static WriteOptions decode(Decoder in) {
        return new WriteOptions(
                in.smallVarint(),
                in.smallVarint(),
                in.smallVarint(),
                in.smallVarint(),
                in.smallVarint(),
                in.bool(),
                in.varint());
    }
}
