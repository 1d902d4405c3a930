package dev.rondel.storage;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import net.openhft.chronicle.map.MapSegmentContext;
import org.jspecify.annotations.Nullable;

/**
 * Keys and their locations, off the heap. A Chronicle Map has a fixed size, so a full one is replaced by a larger one,
 * and its entries are copied a little with each put: no single write waits for them all.
 */
final class KeyTable implements AutoCloseable {
    private static final int ENTRIES_PER_SEGMENT = 1024;
    private static final int CHUNKS_PER_SEGMENT = 8192;
    private static final int PUTS_PER_MOVE = 64;
    private static final int MAX_GROWTH = 16;

    /** Copying costs more than all else in an insert, so a table grows in long steps while room to spare is cheap. */
    private static final int SMALL_GROWTH = 8;

    private static final int SMALL_SEGMENTS = 32;

    static {
        System.setProperty("chronicle.analytics.disable", "true");
        System.setProperty("chronicle.announcer.disable", "true");
    }

    private final int chunkBytes;
    private ChronicleMap<byte[], byte[]> map;

    /** Its entries are copied, not moved, and count only where {@link #map} has none. */
    private @Nullable ChronicleMap<byte[], byte[]> outgrown;

    private int growth = 2;
    private int movedSegments;
    private int putsSinceMove;
    private long entries;
    private long chunks;

    /** An entry takes a whole number of chunks, and at most {@value #CHUNKS_PER_SEGMENT}. */
    KeyTable(int chunkBytes) {
        this.chunkBytes = chunkBytes;
        map = create(1);
    }

    /** Loads Chronicle's classes, which would otherwise hold up the first write. */
    static void warmUp() {
        try (KeyTable table = new KeyTable(Long.BYTES)) {
            table.put(new byte[1], new byte[Location.BYTES]);
            table.forEach((key, location) -> table.remove(key));
        }
    }

    byte @Nullable [] get(byte[] key) {
        byte[] location = map.get(key);
        return location == null && outgrown != null ? outgrown.get(key) : location;
    }

    /** Returns the location that it replaces. */
    byte @Nullable [] put(byte[] key, byte[] location) {
        byte[] replaced = map.put(key, location);
        if (replaced == null && outgrown != null) replaced = outgrown.get(key);
        if (replaced == null) count(key, 1);
        grow();
        return replaced;
    }

    byte @Nullable [] remove(byte[] key) {
        byte[] older = outgrown == null ? null : outgrown.remove(key);
        byte[] newer = map.remove(key);
        byte[] removed = newer == null ? older : newer;
        if (removed != null) count(key, -1);
        return removed;
    }

    /** Says by how many times the keys are expected to multiply, so that the table need not grow often on the way. */
    void expectGrowth(double times) {
        growth = Integer.highestOneBit(2 * (int) Math.clamp(times, 2, MAX_GROWTH) - 1);
    }

    boolean isEmpty() {
        return entries == 0;
    }

    /** The visitor may read and remove, but not put. */
    void forEach(BiConsumer<byte[], byte[]> visitor) {
        if (outgrown != null) {
            forEach(outgrown, (key, location) -> {
                if (!map.containsKey(key)) visitor.accept(key, location);
            });
        }
        forEach(map, visitor);
    }

    private void count(byte[] key, int change) {
        entries += change;
        chunks += change * ((key.length + Location.BYTES) / chunkBytes + 1L);
    }

    private void grow() {
        ChronicleMap<byte[], byte[]> old = outgrown;
        if (old == null) {
            // At seven eighths, as a segment that overflows gets a further tier, which doubles the cost of a look-up.
            long needed = Math.max(entries * 8 / 7 / ENTRIES_PER_SEGMENT, chunks * 8 / 7 / CHUNKS_PER_SEGMENT);
            if (needed < map.segments()) return;
            outgrown = map;
            movedSegments = 0;
            map = create(Math.max(growth, map.segments() < SMALL_SEGMENTS ? SMALL_GROWTH : 1) * map.segments());
        } else if (++putsSinceMove >= PUTS_PER_MOVE) {
            putsSinceMove = 0;
            for (Map.Entry<byte[], byte[]> entry : entriesOf(old, movedSegments++))
                map.putIfAbsent(entry.getKey(), entry.getValue());
            if (movedSegments == old.segments()) {
                old.close();
                outgrown = null;
            }
        }
    }

    private static void forEach(ChronicleMap<byte[], byte[]> map, BiConsumer<byte[], byte[]> visitor) {
        for (int segment = 0; segment < map.segments(); segment++) {
            entriesOf(map, segment).forEach(entry -> visitor.accept(entry.getKey(), entry.getValue()));
        }
    }

    /** A copy, so that no lock is held while it is used. */
    private static List<Map.Entry<byte[], byte[]>> entriesOf(ChronicleMap<byte[], byte[]> map, int segment) {
        List<Map.Entry<byte[], byte[]>> entries = new ArrayList<>();
        try (MapSegmentContext<byte[], byte[], ?> context = map.segmentContext(segment)) {
            context.forEachSegmentEntry(entry -> entries.add(
                    Map.entry(entry.key().getUsing(null), entry.value().getUsing(null))));
        }
        return entries;
    }

    private ChronicleMap<byte[], byte[]> create(int segments) {
        return ChronicleMapBuilder.of(byte[].class, byte[].class)
                .constantValueSizeBySample(new byte[Location.BYTES])
                .entries((long) segments * ENTRIES_PER_SEGMENT)
                .actualSegments(segments)
                .entriesPerSegment(ENTRIES_PER_SEGMENT)
                .actualChunkSize(chunkBytes)
                .actualChunksPerSegmentTier(CHUNKS_PER_SEGMENT)
                .maxBloatFactor(1000)
                .checksumEntries(false)
                .skipCloseOnExitHook(true)
                .create();
    }

    @Override
    public void close() {
        map.close();
        if (outgrown != null) outgrown.close();
    }
}
