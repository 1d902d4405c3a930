package dev.rondel.storage;

import java.time.Duration;

/**
 * How a {@link LogStore} writes.
 *
 * @param syncInterval the longest that a write waits for its fsync under {@link Sync#INTERVAL}
 * @param segmentBytes the size of a log file; a larger batch gets a file to itself
 */
public record StoreOptions(Sync sync, Duration syncInterval, int segmentBytes) {

    private static final int MIN_SEGMENT_BYTES = 4 << 10;
    private static final int MAX_SEGMENT_BYTES = 1 << 30;

    /** When a write is reported durable. */
    public enum Sync {
        /** After its fsync. */
        ALWAYS,
        /** Once the operating system has it, so it survives the process but not a power cut. */
        INTERVAL
    }

    public StoreOptions {
        if (segmentBytes < MIN_SEGMENT_BYTES || segmentBytes > MAX_SEGMENT_BYTES) {
            throw new IllegalArgumentException("the segment size is " + segmentBytes + " bytes; use 4 KiB to 1 GiB");
        }
        if (syncInterval.isNegative()) throw new IllegalArgumentException("the sync interval must not be negative");
    }
}
