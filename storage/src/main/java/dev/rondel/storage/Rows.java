package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractEventListener;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.FlushJobInfo;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The rows, in a RocksDB that has no log of its own. Each write also stores the log address that it reflects, and each
 * flush first waits for the log to be synced that far, so the files never hold what a crash could take from the log.
 */
final class Rows implements RowSource, RowCursor.Owner, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Rows.class);
    private static final byte[] POSITION_KEY = {0};
    private static final byte ROW_PREFIX = 1;
    private static final int MAX_POINT_DELETES = 256;
    private static final int MAX_SKIPPED_TOMBSTONES = 4096;

    private final Path path;
    private final Log log;
    private final Runnable onDamage;
    private final FlushGate gate = new FlushGate();
    private final RocksSettings settings;
    private final WriteOptions writeOptions = new WriteOptions().setDisableWAL(true);
    private final ReadOptions latest = new ReadOptions();
    private final WriteBatch batch = new WriteBatch();
    private final EmptyRanges emptyRanges = new EmptyRanges();
    /** The thread that applies changes closes cursors too. */
    private final Set<RowCursor> cursors = ConcurrentHashMap.newKeySet();

    private final Set<View> views = new HashSet<>();
    private final RocksDB db;
    private volatile long position;
    private volatile long flushed;
    private volatile boolean closed;

    /**
     * Opens or creates the rows.
     *
     * @param onDamage run on the loop when they prove to be damaged later
     * @throws DamagedException if they are damaged now
     */
    Rows(Path path, Log log, Runnable onDamage) throws IOException {
        this.path = path;
        this.log = log;
        this.onDamage = onDamage;
        settings = new RocksSettings(!Files.exists(path), gate);
        RocksDB opened = null;
        try {
            opened = RocksDB.open(settings.options, path.toString());
            position = storedPosition(opened);
        } catch (RocksDBException | IOException e) {
            if (opened != null) opened.close();
            releaseSettings();
            if (e instanceof RocksDBException cause && showsLoss(cause)) throw new DamagedException(describe(cause));
            throw new IOException("cannot open " + path + ": " + e.getMessage(), e);
        }
        db = opened;
        flushed = position;
    }

    /** The log address that the rows reflect. */
    long position() {
        return position;
    }

    /** Applies the changes to rows in the record that ends at the address, all or none. */
    void apply(List<Batch.Change> changes, long recordEnd) throws IOException {
        if (closed) throw new IOException(path + " is closed");
        // RocksDB cannot yet see the rows that this batch puts, and a range may have to delete them.
        boolean hasRanges = changes.stream().anyMatch(Batch.DeleteRows.class::isInstance);
        TreeSet<Bytes> added = new TreeSet<>();
        boolean isWritten = false;
        try {
            for (Batch.Change change : changes) {
                if (change instanceof Batch.PutRow row) {
                    batch.put(stored(row.key()), row.value().toArray());
                    emptyRanges.filled(row.key());
                    if (hasRanges) added.add(row.key());
                } else if (change instanceof Batch.DeleteRow row) {
                    batch.delete(stored(row.key()));
                } else if (change instanceof Batch.DeleteRows range
                        && range.from().compareTo(range.to()) < 0) {
                    deleteRange(range.from(), range.to(), added.subSet(range.from(), range.to()));
                }
            }
            batch.put(POSITION_KEY, encodePosition(recordEnd));
            db.write(writeOptions, batch);
            position = recordEnd;
            isWritten = true;
        } catch (RocksDBException e) {
            throw writeFailed(e);
        } finally {
            // Or a second try would skip the ranges that this one failed to empty.
            if (!isWritten) emptyRanges.clear();
            batch.clear();
        }
    }

    /** Range tombstones slow every read until they are compacted away, so a few rows are deleted one by one. */
    private void deleteRange(Bytes from, Bytes to, Set<Bytes> added) throws RocksDBException {
        List<Bytes> few = fewKeys(emptyRanges.skip(from), to);
        if (few == null) {
            batch.deleteRange(stored(from), stored(to));
        } else {
            for (Bytes key : few) batch.delete(stored(key));
            for (Bytes key : added) batch.delete(stored(key));
        }
        if (few == null || !few.isEmpty()) emptyRanges.emptied(from, to);
        added.clear();
    }

    /** The keys in the range, or null if they are many or cannot be listed quickly. */
    private @Nullable List<Bytes> fewKeys(Bytes from, Bytes to) {
        ReadOptions options = new ReadOptions().setMaxSkippableInternalKeys(MAX_SKIPPED_TOMBSTONES);
        List<Bytes> keys = new ArrayList<>();
        try (RowCursor cursor = new RowCursor(this, db, options, from, to, false)) {
            while (keys.size() <= MAX_POINT_DELETES && cursor.advance()) keys.add(cursor.key());
        } catch (RocksDBException incomplete) {
            return null;
        }
        return keys.size() <= MAX_POINT_DELETES ? keys : null;
    }

    /** Durably declares the rows level with the log as it stands. */
    void checkpoint() throws IOException {
        apply(List.of(), log.end());
        flushThrough(position);
    }

    /** Blocks until the files reflect the log up to the address. Any thread may call it. */
    synchronized void flushThrough(long address) throws IOException {
        if (closed) throw new IOException(path + " is closed");
        long applied = position;
        if (flushed >= Math.min(address, applied)) return;
        try (FlushOptions options = new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
            db.flush(options);
            flushed = applied;
        } catch (RocksDBException e) {
            throw writeFailed(e);
        }
    }

    synchronized void compact() throws IOException {
        flushThrough(position);
        try (CompactRangeOptions options = new CompactRangeOptions()) {
            options.setBottommostLevelCompaction(CompactRangeOptions.BottommostLevelCompaction.kForceOptimized);
            db.compactRange(db.getDefaultColumnFamily(), null, null, options);
        } catch (RocksDBException e) {
            throw writeFailed(e);
        }
    }

    /** The files that hold the flushed rows. Any thread may call it. */
    synchronized List<Path> tables() {
        if (closed) return List.of();
        return db.getLiveFilesMetaData().stream()
                .map(table -> Path.of(table.path(), table.fileName()))
                .toList();
    }

    /** Reads one of the {@link #tables} past the cache, and returns its size. Damage is dealt with on the loop. */
    long check(Path table) {
        try (Options plain = new Options();
                SstFileReader reader = new SstFileReader(plain)) {
            reader.open(table.toString());
            reader.verifyChecksum();
        } catch (RocksDBException e) {
            // RocksDB may have compacted it away meanwhile.
            if (tables().contains(table)) LOG.error("The scrub cannot read {}", table, writeFailed(e));
        }
        return table.toFile().length();
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        return row(latest, key);
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        return scan(latest, emptyRanges.skip(from), to, reverse);
    }

    Store.Snapshot snapshot() {
        if (!db.isOwningHandle()) throw new ClosedRowsException();
        View view = new View();
        views.add(view);
        return view;
    }

    private @Nullable Bytes row(ReadOptions options, Bytes key) {
        if (!options.isOwningHandle()) throw new ClosedRowsException();
        try {
            byte[] value = db.get(options, stored(key));
            return value == null ? null : Bytes.wrap(value);
        } catch (RocksDBException e) {
            throw failed(e);
        }
    }

    private Cursor scan(ReadOptions options, Bytes from, Bytes to, boolean reverse) {
        if (!options.isOwningHandle()) throw new ClosedRowsException();
        RowCursor cursor = new RowCursor(this, db, new ReadOptions(options), from, to, reverse);
        cursors.add(cursor);
        return cursor;
    }

    @Override
    public RuntimeException failed(RocksDBException cause) {
        if (hasCode(cause, Status.Code.Corruption)) onDamage.run();
        return new DamagedException(describe(cause));
    }

    @Override
    public void closed(RowCursor cursor) {
        cursors.remove(cursor);
    }

    private IOException writeFailed(RocksDBException cause) {
        if (hasCode(cause, Status.Code.Corruption)) {
            log.post(() -> {
                if (!closed) onDamage.run();
            });
        }
        return new IOException(describe(cause), cause);
    }

    private String describe(RocksDBException cause) {
        return "the rows in " + path + " failed: " + cause.getMessage();
    }

    static byte[] stored(Bytes key) {
        byte[] stored = new byte[1 + key.length()];
        stored[0] = ROW_PREFIX;
        key.copyTo(stored, 1);
        return stored;
    }

    private static byte[] encodePosition(long address) {
        return ByteBuffer.allocate(12)
                .putInt(CheckedFile.FORMAT_VERSION)
                .putLong(address)
                .array();
    }

    private long storedPosition(RocksDB source) throws RocksDBException, IOException {
        byte[] stored = source.get(POSITION_KEY);
        if (stored == null) return 0;
        ByteBuffer fields = ByteBuffer.wrap(stored);
        CheckedFile.checkVersion(path, fields.getInt());
        return fields.getLong();
    }

    /** Tells damaged or missing files from a disk that is only full or forbidden for now. */
    private static boolean showsLoss(RocksDBException cause) {
        String message = String.valueOf(cause.getMessage());
        return hasCode(cause, Status.Code.Corruption)
                || message.contains("does not exist")
                || message.contains("No such file");
    }

    private static boolean hasCode(RocksDBException cause, Status.Code code) {
        return cause.getStatus() != null && cause.getStatus().getCode() == code;
    }

    /** Refuses further writes, and ends any that waits for a flush. */
    void stop() {
        if (closed) return;
        // First, so that a flush which the gate lets go of is abandoned.
        db.cancelAllBackgroundWork(false);
        closed = true;
    }

    /** Drops whatever has not been flushed. Open cursors and snapshots fail from then on. */
    @Override
    public void close() {
        if (!db.isOwningHandle()) return;
        stop();
        synchronized (this) {
            List.copyOf(cursors).forEach(RowCursor::close);
            List.copyOf(views).forEach(View::close);
            db.close();
            releaseSettings();
        }
    }

    private void releaseSettings() {
        batch.close();
        latest.close();
        writeOptions.close();
        settings.close();
        gate.close();
    }

    private final class FlushGate extends AbstractEventListener {
        FlushGate() {
            super(EnabledEventCallback.ON_FLUSH_BEGIN);
        }

        @Override
        public void onFlushBegin(RocksDB source, FlushJobInfo flush) {
            boolean synced = false;
            long reflected = reflected();
            while (!synced && !closed) {
                // The log will never get that far, and the loop may be stalled in a write that waits for this flush.
                if (log.writer.hasFailed()) stop();
                else synced = log.writer.awaitSynced(reflected);
            }
        }

        /** Asks RocksDB, because the write that it is flushing may not have returned to set the position. */
        private long reflected() {
            try {
                return storedPosition(db);
            } catch (RocksDBException | IOException e) {
                return log.end();
            }
        }
    }

    private final class View implements Store.Snapshot {
        private final org.rocksdb.Snapshot snapshot = db.getSnapshot();
        private final ReadOptions options = new ReadOptions().setSnapshot(snapshot);

        @Override
        public @Nullable Bytes row(Bytes key) {
            return Rows.this.row(options, key);
        }

        @Override
        public Cursor scan(Bytes from, Bytes to, boolean reverse) {
            return Rows.this.scan(options, from, to, reverse);
        }

        @Override
        public void close() {
            if (!views.remove(this)) return;
            options.close();
            db.releaseSnapshot(snapshot);
        }
    }
}
