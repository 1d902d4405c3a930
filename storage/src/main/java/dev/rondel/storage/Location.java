package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.nio.ByteBuffer;

/** Where an object's entry lies in the log, and what is known of it without reading it. */
record Location(long address, int bytes, long hash, boolean ownsRows) {
    static final int BYTES = 21;

    static Location of(byte[] encoded) {
        ByteBuffer in = ByteBuffer.wrap(encoded);
        return new Location(in.getLong(), in.getInt(), in.getLong(), in.get() != 0);
    }

    byte[] encode() {
        return ByteBuffer.allocate(BYTES)
                .putLong(address)
                .putInt(bytes)
                .putLong(hash)
                .put((byte) (ownsRows ? 1 : 0))
                .array();
    }

    boolean couldHold(Bytes key) {
        return LogFormat.offset(address) >= CheckedFile.PREAMBLE_BYTES
                && bytes >= LogFormat.entryBytes(LogFormat.OBJECT, key.length(), 0);
    }

    /** Whether the entry lies in the segment that ends at this address. */
    boolean endsBy(long segmentEnd) {
        return segment() == LogFormat.segment(segmentEnd)
                && (long) LogFormat.offset(address) + bytes <= LogFormat.offset(segmentEnd);
    }

    int segment() {
        return LogFormat.segment(address);
    }
}
