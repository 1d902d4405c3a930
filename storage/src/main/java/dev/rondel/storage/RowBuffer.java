package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.RowSource;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link Rows}, behind the changes of the latest records. RocksDB takes hundreds of rows at once, in order and with
 * only the last change of each, for a fraction of what it takes record by record, and takes them on another thread. A
 * crash loses nothing here, as recovery replays the log from the position that RocksDB reflects.
 */
final class RowBuffer implements RowSource, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RowBuffer.class);

    /** Level with the log only after {@link #drain}. Until then, only single rows may be read from it. */
    final Rows rows;

    private final ExecutorService writer = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("rondel-rows").factory());

    private final HotRows hot = new HotRows();
    private RowChanges latest = new RowChanges();

    /** The changes before the latest. RocksDB has them if {@link #handedOver} gives true. */
    private RowChanges earlier = new RowChanges();

    private CompletableFuture<Boolean> handedOver = CompletableFuture.completedFuture(true);

    RowBuffer(Rows rows) {
        this.rows = rows;
    }

    /** Takes the changes to rows in the record of this size that ends at the address, all or none. */
    void apply(List<Batch.Change> record, int recordBytes, long recordEnd) throws IOException {
        if (recordBytes >= RowChanges.MAX_BYTES || rangesIn(record) > RowChanges.MAX_RANGES) {
            drain();
            rows.apply(record, recordEnd);
        } else {
            if (latest.isFull()) handOver();
            latest.add(record, recordEnd);
        }
        hot.follow(record);
    }

    private void handOver() throws IOException {
        drainEarlier();
        RowChanges full = latest;
        handedOver = CompletableFuture.supplyAsync(() -> tryWrite(full), writer);
        earlier = full;
        latest = new RowChanges();
    }

    private static int rangesIn(List<Batch.Change> record) {
        int ranges = 0;
        for (Batch.Change change : record) if (change instanceof Batch.DeleteRows) ranges++;
        return ranges;
    }

    /** Hands all changes to RocksDB. If it refuses them, they stay here. */
    void drain() throws IOException {
        drainEarlier();
        if (latest.isEmpty()) return;
        write(latest);
        latest = new RowChanges();
    }

    private void drainEarlier() throws IOException {
        if (earlier.isEmpty()) return;
        if (!handedOver.exceptionally(_ -> false).join()) write(earlier);
        earlier = new RowChanges();
    }

    private boolean tryWrite(RowChanges changes) {
        try {
            write(changes);
            return true;
        } catch (IOException | RuntimeException e) {
            LOG.debug("The loop will try these rows again", e);
            return false;
        }
    }

    private void write(RowChanges changes) throws IOException {
        Batch batch = new Batch();
        changes.writeTo(batch);
        rows.apply(batch.changes(), changes.end());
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
        Bytes value = hot.get(key);
        if (value != null) return value;
        RowChanges.Change change = latest.get(key);
        if (change == null) change = earlier.get(key);
        value = change == null ? rows.row(key) : change.value();
        if (value != null) hot.add(key, value);
        return value;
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
        earlier.writeTo(overlay);
        latest.writeTo(overlay);
        return overlay;
    }

    /** Drops whatever has not been flushed. */
    @Override
    public void close() {
        rows.stop();
        writer.close();
        rows.close();
    }
}
