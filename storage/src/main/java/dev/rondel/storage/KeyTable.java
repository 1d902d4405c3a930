package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Keys and their locations, off the heap. A full {@link FixedMap} is replaced by a larger one, and its entries are
 * copied a little with each put: no single write waits for them all.
 */
final class KeyTable implements AutoCloseable {
    private static final int PUTS_PER_MOVE = 64;
    private static final int MAX_GROWTH = 16;

    /** Copying costs more than all else in an insert, so a table grows in long steps while room to spare is cheap. */
    private static final int SMALL_GROWTH = 8;

    private static final int SMALL_SEGMENTS = 32;

    private final int chunkBytes;
    private FixedMap map;

    /** Its entries are copied, not moved, and count only where {@link #map} has none. */
    private @Nullable FixedMap outgrown;

    private int growth = 2;
    private int movedSegments;
    private int putsSinceMove;
    private long entries;
    private long chunks;

    KeyTable(int chunkBytes) {
        this.chunkBytes = chunkBytes;
        map = new FixedMap(1, chunkBytes);
    }

    /** Loads Chronicle's classes, which would otherwise hold up the first write. */
    static void warmUp() {
        try (KeyTable table = new KeyTable(Long.BYTES)) {
            table.put(Bytes.wrap(new byte[1]), new byte[Location.BYTES]);
            table.forEach((key, location) -> table.remove(key));
        }
    }

    byte @Nullable [] get(Bytes key) {
        byte[] location = map.get(key);
        return location == null && outgrown != null ? outgrown.get(key) : location;
    }

    /** Returns the location that it replaces. */
    byte @Nullable [] put(Bytes key, byte[] location) {
        byte[] replaced = map.put(key, location);
        if (replaced == null && outgrown != null) replaced = outgrown.get(key);
        if (replaced == null) count(key, 1);
        grow();
        return replaced;
    }

    byte @Nullable [] remove(Bytes key) {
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
    void forEach(BiConsumer<Bytes, byte[]> visitor) {
        if (outgrown != null) {
            forEach(outgrown, (key, location) -> {
                if (map.get(key) == null) visitor.accept(key, location);
            });
        }
        forEach(map, visitor);
    }

    private void count(Bytes key, int change) {
        entries += change;
        chunks += change * ((key.length() + Location.BYTES) / chunkBytes + 1L);
    }

    private void grow() {
        FixedMap old = outgrown;
        if (old == null) {
            // At seven eighths, as a segment that overflows gets a further tier, which doubles the cost of a look-up.
            long needed = Math.max(
                    entries * 8 / 7 / FixedMap.ENTRIES_PER_SEGMENT, chunks * 8 / 7 / FixedMap.CHUNKS_PER_SEGMENT);
            if (needed < map.segments) return;
            outgrown = map;
            movedSegments = 0;
            map = new FixedMap(
                    Math.max(growth, map.segments < SMALL_SEGMENTS ? SMALL_GROWTH : 1) * map.segments, chunkBytes);
        } else if (++putsSinceMove >= PUTS_PER_MOVE) {
            putsSinceMove = 0;
            for (var entry : old.entriesOf(movedSegments++)) map.putIfAbsent(entry.getKey(), entry.getValue());
            if (movedSegments == old.segments) {
                old.close();
                outgrown = null;
            }
        }
    }

    private static void forEach(FixedMap map, BiConsumer<Bytes, byte[]> visitor) {
        for (int segment = 0; segment < map.segments; segment++) {
            map.entriesOf(segment).forEach(entry -> visitor.accept(entry.getKey(), entry.getValue()));
        }
    }

    @Override
    public void close() {
        map.close();
        if (outgrown != null) outgrown.close();
    }
}
