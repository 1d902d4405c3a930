package dev.rondel.server.service;

import dev.rondel.config.NodeSettings;

/**
 * What a node takes from its clients.
 *
 * @param maxReplyBytes the largest data type sent in one piece
 * @param budgetBytes the memory for small requests in flight; large ones get as much again
 */
public record Limits(int maxObjectBytes, int maxReplyBytes, int maxConcurrentRequests, long budgetBytes) {
    /** For a key, and for the name of a bucket. */
    public static final int MAX_NAME_BYTES = 65_536;

    /** Members, fields, links and the like in one request, each of which takes far more memory than wire. */
    public static final int MAX_PARTS = 1_000_000;

    /** About what one part takes once decoded. */
    public static final int PART_BYTES = 100;

    private static final int ROOM_FOR_METADATA = 1 << 20;

    /** A value is copied several times on its way to the log and the replicas. */
    private static final int HEAP_SHARE = 8;

    /** However small the heap, the budget leaves room for others beside the largest object. */
    public static Limits of(NodeSettings settings) {
        return new Limits(
                settings.maxObjectBytes(),
                settings.maxFetchBytes(),
                settings.maxConcurrentRequests(),
                Math.max(Runtime.getRuntime().maxMemory() / HEAP_SHARE, settings.maxObjectBytes() * 5L / 4));
    }

    /** The largest object with its key and metadata. */
    public int maxRequestBytes() {
        return (int) Math.min(Integer.MAX_VALUE, (long) maxObjectBytes + ROOM_FOR_METADATA);
    }
}
