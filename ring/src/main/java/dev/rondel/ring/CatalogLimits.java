package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;

/**
 * Limits the types and bucket properties, which every node keeps in memory. They are checked when a change is proposed,
 * never when the log is replayed, so that releases with different limits agree on what a log means.
 */
final class CatalogLimits {
    static final int MAX_TYPE_NAME_BYTES = 255;
    static final int MAX_TYPES = 4096;
    static final int MAX_BUCKETS = 100_000;
    static final int MAX_LOG_MIB = 128;

    /** What an entry of the log takes in memory beyond its bytes. */
    private static final int ENTRY_BYTES = 64;

    private CatalogLimits() {}

    /** Throws {@link RefusedException} if the change, which follows the log and leads to this catalog, is past a limit. */
    static void check(Change change, Catalog after, List<Bytes> log) {
        if (change instanceof Change.CreateType type) {
            require(type.name().length(), MAX_TYPE_NAME_BYTES, "a bucket type's name may take at most %d bytes");
            require(after.types().size(), MAX_TYPES, "a cluster may have at most %d bucket types");
        } else if (change instanceof Change.SetBucket) {
            require(
                    after.types().values().stream()
                            .mapToLong(BucketType::bucketCount)
                            .sum(),
                    MAX_BUCKETS,
                    "at most %d buckets may have properties of their own; reset some, or use a bucket type");
        } else if (!(change instanceof Change.UpdateType)) return;
        // Members and users can still be changed, as a full log must not keep an operator from mending a cluster.
        require(
                log.stream().mapToLong(entry -> entry.length() + ENTRY_BYTES).sum() >> 20,
                MAX_LOG_MIB,
                "the log of metadata changes is past %d MiB, so types and properties can no longer be changed");
    }

    private static void require(long amount, int limit, String complaint) {
        if (amount > limit) throw new RefusedException(complaint.formatted(limit));
    }
}
