package dev.rondel.vnode;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * Riak's write options, resolved to numbers no greater than {@code nVal}.
 *
 * @param bucketNVal the bucket's n_val when they were resolved; {@code nVal} is lower only if the client asked for that
 */
public record WriteOptions(
        int bucketNVal, int nVal, int w, int dw, int pw, int nodeConfirms, boolean sloppy, long timeoutMillis) {
    public void encode(Encoder out) {
        out.varint(bucketNVal)
                .varint(nVal)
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
                in.smallVarint(),
                in.bool(),
                in.varint());
    }
}
