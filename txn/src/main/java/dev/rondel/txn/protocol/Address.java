package dev.rondel.txn.protocol;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.ClusterState;
import dev.rondel.vnode.Key;

/**
 * How replicas name a key: its {@link Group}, its bucket, and its name, escaped so that names sort as they are and
 * none is the start of another.
 */
final class Address {
    private static final int ESCAPE = 0xff;

    private Address() {}

    /** Throws unless the bucket's type is transactional. */
    static Bytes of(Key key, ClusterState state) {
        int nVal = Checks.transactional(key.bucket(), state).nVal();
        Encoder whole = new Encoder();
        key.bucket().encode(whole);
        Group group =
                new Group(nVal, state.ring().partitionOf(whole.raw(key.name()).toBytes()));
        return escape(key.name(), prefix(group, key.bucket())).toBytes();
    }

    /** What the addresses of a bucket's keys in one group start with. */
    static Encoder prefix(Group group, BucketId bucket) {
        Encoder out = group.prefix(new Encoder());
        bucket.encode(out);
        return out;
    }

    static Key keyOf(Bytes address) {
        Decoder in = new Decoder(address.from(Group.PREFIX_BYTES));
        return new Key(BucketId.decode(in), unescape(in.rest()));
    }

    static Encoder escape(Bytes name, Encoder out) {
        for (int i = 0; i < name.length(); i++) {
            out.u8(name.at(i));
            if (name.at(i) == 0) out.u8(ESCAPE);
        }
        return out.u8(0).u8(0);
    }

    static Bytes unescape(Bytes escaped) {
        Encoder name = new Encoder(escaped.length());
        int at = 0;
        while (at < escaped.length() - 2) {
            name.u8(escaped.at(at));
            at += escaped.at(at) == 0 ? 2 : 1;
        }
        return name.toBytes();
    }
}
