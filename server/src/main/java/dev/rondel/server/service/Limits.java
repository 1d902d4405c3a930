package dev.rondel.server.service;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.rondel.config.NodeSettings;
import java.lang.management.ManagementFactory;

/**
 * What a node takes from its clients.
 *
 * @param maxReplyBytes the largest data type sent in one piece
 * @param budgetBytes the memory for small requests in flight; large ones get as much again
 */
public record Limits(
        int maxObjectBytes, int maxReplyBytes, int maxConcurrentRequests, long budgetBytes, int maxConnections) {
    /** For a key, and for the name of a bucket. */
    public static final int MAX_NAME_BYTES = 65_536;

    /** Members, fields, links and the like in one request, each of which takes far more memory than wire. */
    public static final int MAX_PARTS = 1_000_000;

    /** About what one part takes once decoded. */
    public static final int PART_BYTES = 100;

    private static final int ROOM_FOR_METADATA = 1 << 20;

    /** A value is copied several times on its way to the log and the replicas. */
    private static final int HEAP_SHARE = 8;

    /** About what a connection can hold that is charged to no request, most of it for TLS. */
    private static final int CONNECTION_BYTES = 32 << 10;

    public static Limits of(NodeSettings settings) {
        long heap = Runtime.getRuntime().maxMemory();
        // A quarter of the open files are kept for the store and the links.
        long files = ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? unix.getMaxFileDescriptorCount() / 4 * 3
                : Long.MAX_VALUE;
        return new Limits(
                settings.maxObjectBytes(),
                settings.maxFetchBytes(),
                settings.maxConcurrentRequests(),
                heap / HEAP_SHARE,
                (int) Math.min(heap / CONNECTION_BYTES, files));
    }

    /** The largest object with its key and metadata. */
    public int maxRequestBytes() {
        return (int) Math.min(Integer.MAX_VALUE, (long) maxObjectBytes + ROOM_FOR_METADATA);
    }
}
