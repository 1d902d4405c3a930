package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.nio.ByteBuffer;

/** Where an object's entry lies in the log, and what is known of it without reading it. */
record Location(long address, int bytes, long hash, boolean ownsRows) {
    static final int BYTES = 21;

    static Location of(byte[] encoded) {
        return read(ByteBuffer.wrap(encoded), 0);
    }

    static Location read(ByteBuffer in, int at) {
        return new Location(in.getLong(at), in.getInt(at + 8), in.getLong(at + 12), in.get(at + 20) != 0);
    }

    byte[] encode() {
        ByteBuffer out = ByteBuffer.allocate(BYTES);
        write(out, 0);
        return out.array();
    }

    void write(ByteBuffer out, int at) {
        out.putLong(at, address).putInt(at + 8, bytes).putLong(at + 12, hash).put(at + 20, (byte) (ownsRows ? 1 : 0));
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
