package dev.rondel.vnode.query;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.shard.ShardKeys;

/**
 * The rows that queries read. Neither kind names a partition, so one scan serves all that a node holds.
 *
 * <pre>
 * i k TYPE BUCKET KEY [SHARD]       a live value; holds a {@link KeyRow}
 * i t TYPE BUCKET INDEX TERM KEY    a term of a live sibling; holds the key row's stamp
 * i s                               whether the rows are whole
 * </pre>
 */
final class Layout {
    static final Bytes STATE = Bytes.utf8("is");

    private static final Bytes KEYS = Bytes.utf8("ik");
    private static final Bytes TERMS = Bytes.utf8("it");
    private static final int FRAMING_BYTES = 4;

    private Layout() {}

    static Bytes keysOfType(Bytes type) {
        return new Encoder().raw(KEYS).bytes(type).toBytes();
    }

    static Bytes keysOf(BucketId bucket) {
        return under(KEYS, bucket).toBytes();
    }

    static Bytes termsOf(BucketId bucket, Bytes index) {
        return under(TERMS, bucket).bytes(index).toBytes();
    }

    static Bytes keyRow(ValueId id) {
        Decoder in = new Decoder(id.key());
        BucketId.decode(in);
        Bytes stored = in.rest();
        Bytes name = ShardKeys.parentOf(stored, id.props());
        Encoder row = new Encoder(id.key().length() + FRAMING_BYTES)
                .raw(KEYS)
                .raw(id.key().slice(0, id.key().length() - stored.length()));
        Terms.escape(name, row);
        return row.raw(stored.from(name.length())).toBytes();
    }

    static Bytes termRow(ValueId id, Content.Pair term) {
        Decoder in = new Decoder(id.key());
        return under(TERMS, BucketId.decode(in))
                .bytes(term.key())
                .raw(Terms.encode(term.key(), term.value()))
                .raw(in.rest())
                .toBytes();
    }

    private static Encoder under(Bytes prefix, BucketId bucket) {
        Encoder out = new Encoder().raw(prefix);
        bucket.encode(out);
        return out;
    }
}
