package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.txn.Row;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;

/**
 * What one commit wrote to one key.
 *
 * @param value an encoded {@link Content}; empty for a deletion
 */
record Version(long time, Bytes value) {
    static final Version NONE = new Version(0, Bytes.EMPTY);

    /** The prefix and then the time, inverted so that newer versions sort first. */
    static Bytes position(Bytes prefix, long time) {
        return new Encoder(prefix.length() + Long.BYTES)
                .raw(prefix)
                .fixed64(~time)
                .toBytes();
    }

    static Bytes prefixOf(Bytes position) {
        return position.slice(0, position.length() - Long.BYTES);
    }

    static long timeOf(Bytes position) {
        return ~new Decoder(position.from(position.length() - Long.BYTES)).fixed64();
    }

    /** The bytes to store. They leave out the time of modification, so that a resend has the same ones. */
    static Bytes valueOf(Content content) {
        return content.deleted() ? Bytes.EMPTY : content.modifiedAt(0).encode();
    }

    static Version decode(Decoder in) {
        return new Version(in.varint(), in.bytes());
    }

    void encode(Encoder out) {
        out.varint(time).bytes(value);
    }

    boolean isLive() {
        return !value.isEmpty();
    }

    Version newer(Version other) {
        return other.time > time ? other : this;
    }

    Row asRow(Key key) {
        return new Row(key, time, isLive() ? Content.decode(value).modifiedAt(time) : null);
    }
}
