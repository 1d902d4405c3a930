package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.RowSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link Rows}, behind the changes of the latest records. RocksDB takes hundreds of rows at once, in order and with
 * only the last change of each, for a fraction of what it takes record by record. A crash loses nothing here, as
 * recovery replays the log from the position that RocksDB reflects.
 */
final class RowBuffer implements RowSource {
    private static final Logger LOG = LoggerFactory.getLogger(RowBuffer.class);

    /** Few enough that draining them holds the loop for about a millisecond. */
    private static final int MAX_ROWS = 768;

    private static final int MAX_BYTES = 256 << 10;

    /** Level with the log only after {@link #drain}. */
    final Rows rows;

    private final Map<Bytes, Change> changes = new HashMap<>();
    private long bytes;
    private long end;

    private boolean isAhead;

    /**
     * The last change of one row.
     *
     * @param value null for a deletion
     * @param isOnlyHere whether RocksDB is known to have no row under the key
     */
    private record Change(Bytes key, @Nullable Bytes value, boolean isOnlyHere) {
        Batch.Change toBatch() {
            return value == null ? new Batch.DeleteRow(key) : new Batch.PutRow(key, value);
        }
    }

    RowBuffer(Rows rows) {
        this.rows = rows;
    }

    /** Takes the changes to rows in the record of this size that ends at the address, all or none. */
    void apply(List<Batch.Change> record, int recordBytes, long recordEnd) throws IOException {
        boolean passesBy = recordBytes >= MAX_BYTES || deletesRanges(record);
        if (passesBy || changes.size() >= MAX_ROWS || bytes >= MAX_BYTES) drain();
        if (passesBy) {
            rows.apply(record, recordEnd);
            return;
        }
        for (Batch.Change change : record) {
            if (change instanceof Batch.PutRow row) put(row);
            else if (change instanceof Batch.DeleteRow row) delete(row.key());
        }
        end = recordEnd;
        isAhead = true;
    }

    private static boolean deletesRanges(List<Batch.Change> record) {
        for (Batch.Change change : record) if (change instanceof Batch.DeleteRows) return true;
        return false;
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

    /** Hands the changes to RocksDB. If it refuses them, they stay here. */
    void drain() throws IOException {
        if (!isAhead) return;
        List<Change> sorted = new ArrayList<>(changes.values());
        sorted.sort((one, other) -> one.key.compareTo(other.key));
        rows.apply(sorted.stream().map(Change::toBatch).toList(), end);
        changes.clear();
        bytes = 0;
        isAhead = false;
    }

    boolean tryDrain() {
        try {
            drain();
            return true;
        } catch (IOException e) {
            LOG.debug("The latest rows stay in memory", e);
            return false;
        }
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        Change change = changes.get(key);
        return change == null ? rows.row(key) : change.value;
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        return (tryDrain() ? rows : over(rows)).scan(from, to, reverse);
    }

    Store.Snapshot snapshot() {
        boolean isDrained = tryDrain();
        Store.Snapshot stored = rows.snapshot();
        return isDrained ? stored : new Undrained(over(stored), stored);
    }

    private record Undrained(RowSource all, Store.Snapshot stored) implements Store.Snapshot {
        @Override
        public @Nullable Bytes row(Bytes key) {
            return all.row(key);
        }

        @Override
        public Cursor scan(Bytes from, Bytes to, boolean reverse) {
            return all.scan(from, to, reverse);
        }

        @Override
        public void close() {
            stored.close();
        }
    }

    /** Reads must go on when RocksDB takes no writes, as on a full disk. */
    private RowSource over(RowSource stored) {
        Overlay overlay = new Overlay(stored);
        for (Change change : changes.values()) {
            if (change.value == null) overlay.deleteRow(change.key);
            else overlay.putRow(change.key, change.value);
        }
        return overlay;
    }
}
