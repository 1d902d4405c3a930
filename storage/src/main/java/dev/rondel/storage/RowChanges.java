package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RowSink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The last change of each row in a run of records, and the ranges that they deleted before those changes. */
final class RowChanges {
    /** Few enough that a scan, which must wait until RocksDB has them, waits about a millisecond. */
    private static final int MAX_ROWS = 768;

    static final int MAX_BYTES = 256 << 10;

    /** Each range costs a pass over the changes, and every read of a row a look at it. */
    static final int MAX_RANGES = 4;

    /**
     * One row's change.
     *
     * @param value null for a deletion
     * @param isOnlyHere whether the earlier records are known to have left no row under the key
     */
    record Change(Bytes key, @Nullable Bytes value, boolean isOnlyHere) {}

    private final Map<Bytes, Change> changes = HashMap.newHashMap(MAX_ROWS);
    private final List<Batch.DeleteRows> ranges = new ArrayList<>();
    private long bytes;
    private long end;

    void add(List<Batch.Change> record, long recordEnd) {
        for (Batch.Change change : record) {
            if (change instanceof Batch.PutRow row) put(row);
            else if (change instanceof Batch.DeleteRow row) delete(row.key());
            else if (change instanceof Batch.DeleteRows range) delete(range);
        }
        end = recordEnd;
    }

    private void put(Batch.PutRow row) {
        Bytes key = row.key().compact();
        changes.put(key, new Change(key, row.value().compact(), row.isNew() && !changes.containsKey(key)));
        bytes += key.length() + row.value().length();
    }

    /** A row that came and went here, as most locks do, leaves RocksDB not even a tombstone. */
    private void delete(Bytes key) {
        Change last = changes.remove(key);
        if (last != null && last.isOnlyHere) return;
        Bytes own = key.compact();
        changes.put(own, new Change(own, null, false));
        bytes += key.length();
    }

    private void delete(Batch.DeleteRows range) {
        if (range.from().compareTo(range.to()) >= 0) return;
        changes.keySet().removeIf(range::covers);
        ranges.add(new Batch.DeleteRows(range.from().compact(), range.to().compact()));
        bytes += range.from().length() + range.to().length();
    }

    @Nullable
    Change get(Bytes key) {
        Change change = changes.get(key);
        if (change != null) return change;
        for (Batch.DeleteRows range : ranges) if (range.covers(key)) return new Change(key, null, false);
        return null;
    }

    /** The address after the last record. */
    long end() {
        return end;
    }

    /** Whether there has been no record. Changes that cancelled out still move the position that rows reflect. */
    boolean isEmpty() {
        return end == 0;
    }

    boolean isFull() {
        return changes.size() >= MAX_ROWS || bytes >= MAX_BYTES || ranges.size() >= MAX_RANGES;
    }

    /** The ranges, and then the rows in the order of their keys. */
    void writeTo(RowSink sink) {
        for (Batch.DeleteRows range : ranges) sink.deleteRows(range.from(), range.to());
        List<Change> sorted = new ArrayList<>(changes.values());
        sorted.sort((one, other) -> one.key.compareTo(other.key));
        for (Change change : sorted) {
            if (change.value == null) sink.deleteRow(change.key);
            else sink.putRow(change.key, change.value);
        }
    }
}
