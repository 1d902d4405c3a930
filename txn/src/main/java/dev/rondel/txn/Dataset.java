package dev.rondel.txn;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.List;

/** A named snapshot of some buckets. Its versions are kept until it is deleted. */
public record Dataset(String name, List<BucketId> buckets, long time) {
    public static Dataset decode(Decoder in) {
        return new Dataset(in.text(), in.list(BucketId::decode), in.varint());
    }

    public void encode(Encoder out) {
        out.text(name).list(buckets, BucketId::encode).varint(time);
    }
}
