package dev.rondel.vnode.local;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;

/**
 * A value's place in the cluster.
 *
 * @param key the bucket type, bucket and key together, as stored and sent
 */
public record ValueId(Bytes key, int partition, BucketProps props) {
    /** As an operator knows it: {@code type/bucket/key}. */
    @Override
    public String toString() {
        Decoder in = new Decoder(key);
        return BucketId.decode(in) + "/" + in.rest();
    }
}
