package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * The part of a bucket that a scan has yet to read. It is bounded by <em>positions</em>: an escaped name and then an
 * inverted time. The versions of a key at or before {@code since} all stand at one position, that of {@code since}, and
 * only the newest of them, its <em>base</em>, can be wanted.
 *
 * @param to not included; null for the end of the bucket
 * @param limit how many versions are enough
 */
record Range(Bytes from, @Nullable Bytes to, long since, long until, boolean withBase, int limit) {
    static Range decode(Decoder in) {
        return new Range(in.bytes(), in.optionalBytes(), in.varint(), in.varint(), in.bool(), in.smallVarint());
    }

    void encode(Encoder out) {
        out.bytes(from)
                .optionalBytes(to)
                .varint(since)
                .varint(until)
                .bool(withBase)
                .varint(limit);
    }

    Bytes positionOf(Bytes escapedName, long time) {
        return Version.position(escapedName, Math.max(time, since));
    }

    boolean touches(Bytes escapedName) {
        return escapedName.prefixEnd().compareTo(from) > 0 && (to == null || escapedName.compareTo(to) < 0);
    }

    Range rest(Bytes position, int newLimit) {
        return new Range(position, to, since, until, withBase, newLimit);
    }
}
