package dev.rondel.storage;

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

    int segment() {
        return LogFormat.segment(address);
    }
}
