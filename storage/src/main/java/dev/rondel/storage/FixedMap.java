package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.openhft.chronicle.map.ChronicleMap;
import net.openhft.chronicle.map.ChronicleMapBuilder;
import net.openhft.chronicle.map.MapSegmentContext;
import org.jspecify.annotations.Nullable;

/**
 * Keys and their locations in one Chronicle Map. A Bloom filter stands before it, as every insert first asks for a key
 * that is not there. The filter keeps removed keys, which costs only the look that it would have saved.
 */
final class FixedMap implements AutoCloseable {
    static final int ENTRIES_PER_SEGMENT = 1024;
    static final int CHUNKS_PER_SEGMENT = 8192;

    /** A byte for each entry. */
    private static final long FILTER_WORDS_PER_SEGMENT = ENTRIES_PER_SEGMENT / Long.BYTES;

    /** Chronicle's state for a map is large, and is out of the processor's caches unless several puts come together. */
    private static final int MAX_FRESH = 32;

    private static final int MAX_FRESH_KEY_BYTES = 256;

    static {
        System.setProperty("chronicle.analytics.disable", "true");
        System.setProperty("chronicle.announcer.disable", "true");
    }

    final int segments;

    private final ChronicleMap<byte[], byte[]> map;
    /** Entries with new keys, which the map is given before it is next used. */
    private final List<Map.Entry<byte[], byte[]>> fresh = new ArrayList<>();

    private final Arena arena;
    private final MemorySegment filter;

    /**
     * @param segments a power of two
     * @param chunkBytes an entry takes a whole number of chunks, and at most {@value #CHUNKS_PER_SEGMENT}
     */
    @SuppressWarnings("MustBeClosedChecker") // By close().
    FixedMap(int segments, int chunkBytes) {
        this.segments = segments;
        map = ChronicleMapBuilder.of(byte[].class, byte[].class)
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
        arena = Arena.ofShared();
        filter = arena.allocate(ValueLayout.JAVA_LONG, segments * FILTER_WORDS_PER_SEGMENT);
    }

    byte @Nullable [] get(Bytes key) {
        return mayHold(key.hash64()) ? map().get(key.toArray()) : null;
    }

    /** Returns the location that it replaces. */
    byte @Nullable [] put(Bytes key, byte[] location) {
        return addIfSurelyNew(key, location) ? null : map().put(key.toArray(), location);
    }

    void putIfAbsent(Bytes key, byte[] location) {
        if (!addIfSurelyNew(key, location)) map().putIfAbsent(key.toArray(), location);
    }

    byte @Nullable [] remove(Bytes key) {
        return mayHold(key.hash64()) ? map().remove(key.toArray()) : null;
    }

    /** A copy, so that no lock is held while it is used. */
    List<Map.Entry<Bytes, byte[]>> entriesOf(int segment) {
        List<Map.Entry<Bytes, byte[]>> entries = new ArrayList<>();
        try (MapSegmentContext<byte[], byte[], ?> context = map().segmentContext(segment)) {
            context.forEachSegmentEntry(entry -> entries.add(Map.entry(
                    Bytes.wrap(entry.key().getUsing(null)), entry.value().getUsing(null))));
        }
        return entries;
    }

    private boolean mayHold(long hash) {
        return (bitsOf(hash) & ~filter.getAtIndex(ValueLayout.JAVA_LONG, wordOf(hash))) == 0;
    }

    private boolean addIfSurelyNew(Bytes key, byte[] location) {
        long hash = key.hash64();
        if (mayHold(hash)) return false;

        long word = filter.getAtIndex(ValueLayout.JAVA_LONG, wordOf(hash));
        filter.setAtIndex(ValueLayout.JAVA_LONG, wordOf(hash), word | bitsOf(hash));
        fresh.add(Map.entry(key.toArray(), location));
        if (fresh.size() == MAX_FRESH || key.length() > MAX_FRESH_KEY_BYTES) addFresh();
        return true;
    }

    private ChronicleMap<byte[], byte[]> map() {
        if (!fresh.isEmpty()) addFresh();
        return map;
    }

    private void addFresh() {
        for (Map.Entry<byte[], byte[]> entry : fresh) map.put(entry.getKey(), entry.getValue());
        fresh.clear();
    }

    private long wordOf(long hash) {
        return hash & (segments * FILTER_WORDS_PER_SEGMENT - 1);
    }

    /** From the middle of the hash, as the keys of a partition all have the same top bits. */
    private static long bitsOf(long hash) {
        return 1L << (hash >>> 32) | 1L << (hash >>> 38) | 1L << (hash >>> 44);
    }

    @Override
    public void close() {
        if (!map.isOpen()) return;
        map.close();
        arena.close();
    }
}
