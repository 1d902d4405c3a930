package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Ranges lately emptied of rows. A list that is trimmed from the front leaves a growing run of tombstones there, and
 * each later trim or scan would step over all of them if it did not know where the run ends.
 */
final class EmptyRanges {
    private static final int LIMIT = 4096;
    private static final int MAX_KEY_BYTES = 1024;

    /** The end of each range by its start. No two overlap. */
    private final NavigableMap<Bytes, Bytes> ends = new TreeMap<>();

    /** The first key, from this one on, that may hold a row. */
    Bytes skip(Bytes from) {
        Map.Entry<Bytes, Bytes> range = containing(from);
        return range == null ? from : range.getValue();
    }

    void emptied(Bytes from, Bytes to) {
        if (from.length() > MAX_KEY_BYTES || to.length() > MAX_KEY_BYTES) return;
        if (ends.size() >= LIMIT) ends.clear();
        Map.Entry<Bytes, Bytes> before = containing(from);
        Bytes start = before == null ? from.compact() : before.getKey();
        Bytes end = skip(to).compact();
        ends.subMap(start, end).clear();
        ends.put(start, end);
    }

    void filled(Bytes key) {
        Map.Entry<Bytes, Bytes> range = containing(key);
        if (range != null) ends.remove(range.getKey());
    }

    void clear() {
        ends.clear();
    }

    private Map.@Nullable Entry<Bytes, Bytes> containing(Bytes key) {
        Map.Entry<Bytes, Bytes> range = ends.floorEntry(key);
        return range != null && key.compareTo(range.getValue()) < 0 ? range : null;
    }
}
