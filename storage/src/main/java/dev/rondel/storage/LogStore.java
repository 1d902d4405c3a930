package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The store on disk: objects in an append-only log found through a key directory, and rows in RocksDB. */
public final class LogStore implements Store, Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(LogStore.class);

    private final Layout layout;
    private final Closeable lock;
    private final Log log;
    private final Housekeeper housekeeper;
    private volatile RowBuffer buffer;
    private @Nullable String refusal;
    private boolean closed;

    /**
     * Opens the store in the directory, creating or recovering it as needed. Any thread may call this.
     *
     * @param loop the thread that makes all later calls; it must queue its tasks, never run them at once
     */
    public static LogStore open(Path directory, StoreOptions options, Executor loop) throws IOException {
        return open(directory, options, loop, new Disk());
    }

    static LogStore open(Path directory, StoreOptions options, Executor loop, Disk disk) throws IOException {
        Layout layout = new Layout(directory);
        Files.createDirectories(layout.log());
        Disk.syncName(directory);
        Ballast.dropIfNeeded(layout, disk);
        Closeable lock = DirectoryLock.acquire(layout);
        LogStore store = null;
        try {
            // First, as RocksDB reports the files of a later release as corrupt, and they would be set aside.
            CheckedFile.checkVersion(layout.manifest());
            RocksSettings.loadLibrary();
            store = new LogStore(layout, lock, options, loop, disk);
            new Recovery(layout, store.log, store.buffer.rows).run();
        } catch (IOException | RuntimeException e) {
            if (store != null) store.release();
            lock.close();
            throw e;
        }
        store.log.serve();
        store.housekeeper.start();
        return store;
    }

    private LogStore(Layout layout, Closeable lock, StoreOptions options, Executor loop, Disk disk) throws IOException {
        this.layout = layout;
        this.lock = lock;
        log = new Log(layout, options, disk, loop);
        buffer = new RowBuffer(openRows());
        housekeeper = new Housekeeper(layout, log, () -> buffer, options.segmentBytes());
    }

    private Rows openRows() throws IOException {
        try {
            return new Rows(layout.rows(), log, this::replaceRows);
        } catch (DamagedException e) {
            log.reportDamage(e.getMessage() + "; they are kept in " + layout.setAside(layout.rows()));
            return new Rows(layout.rows(), log, this::replaceRows);
        }
    }

    /** RocksDB cannot say which rows a damaged block held, nor compact past it, so all rows and their owners go. */
    private void replaceRows() {
        buffer.close();
        long dropped = log.removeAll(Location::ownsRows);
        log.reportDamage("the rows in %s are damaged, so %d objects were dropped".formatted(layout.rows(), dropped));
        try {
            log.sync();
            log.segments.raiseRowsFloor(log.end());
            log.segments.saveManifest();
            LOG.error("The damaged rows are kept in {}", layout.setAside(layout.rows()));
            buffer = new RowBuffer(openRows());
            buffer.rows.checkpoint();
        } catch (IOException e) {
            LOG.error("Cannot replace the damaged rows", e);
            refusal = "damaged rows could not be replaced (" + e.getMessage() + "); restart the node";
        }
    }

    @Override
    public @Nullable Bytes get(int space, Bytes key) {
        return log.get(space, key);
    }

    @Override
    public long hash(int space, Bytes key) {
        Location location = log.directory.get(space, key);
        return location == null ? 0 : location.hash();
    }

    @Override
    public int size(int space, Bytes key) {
        Location location = log.directory.get(space, key);
        return location == null ? 0 : location.bytes();
    }

    @Override
    public void forEachObject(int space, ObjLongConsumer<Bytes> visitor) {
        log.directory.forEach(space, (key, location) -> visitor.accept(key, location.hash()));
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        return buffer.row(key);
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        return buffer.scan(from, to, reverse);
    }

    @Override
    public Snapshot snapshot() {
        return buffer.snapshot();
    }

    @Override
    public void write(Batch batch) {
        List<Batch.Change> changes = batch.snapshot();
        int recordBytes = LogFormat.recordBytes(changes);
        String problem = log.space.isLow() && changes.stream().anyMatch(LogStore::takesSpace) ? refusal() : fault();
        if (problem != null) throw new WriteRefusedException(problem);
        if (changes.isEmpty()) return;
        try {
            if (touchesRows(changes)) buffer.apply(changes, recordBytes, log.nextAddress(recordBytes) + recordBytes);
        } catch (IOException e) {
            throw new WriteRefusedException(String.valueOf(e.getMessage()));
        }
        log.append(changes, recordBytes);
    }

    @Override
    public @Nullable String refusal() {
        String fault = fault();
        if (fault != null || !log.space.isLow()) return fault;
        return "the disk is full: less than %d MiB is free; free some space".formatted(log.space.reserveBytes() >> 20);
    }

    private @Nullable String fault() {
        return refusal != null ? refusal : log.writer.problem();
    }

    private static boolean takesSpace(Batch.Change change) {
        return change instanceof Batch.Put || change instanceof Batch.PutRow;
    }

    private static boolean touchesRows(List<Batch.Change> changes) {
        for (Batch.Change change : changes) {
            if (!(change instanceof Batch.Put || change instanceof Batch.Remove)) return true;
        }
        return false;
    }

    @Override
    public void whenDurable(Durability callback) {
        log.whenDurable(callback);
    }

    @Override
    public void whenSynced(Durability callback) {
        log.whenSynced(callback);
    }

    @Override
    public void scrub(boolean hurry, Runnable done) {
        housekeeper.scrub(hurry, done);
    }

    @Override
    public long backlogBytes() {
        return log.backlogBytes() + log.writer.overdraftBytes();
    }

    @Override
    public long damageCount() {
        return log.damageCount();
    }

    @Override
    public void damageNoted() {
        // On a full disk, some of those writes were refused.
        if (Files.notExists(layout.unnotedDamage()) || refusal() != null) return;
        whenSynced(isSynced -> {
            try {
                if (isSynced) Files.deleteIfExists(layout.unnotedDamage());
            } catch (IOException e) {
                LOG.warn(
                        "Cannot delete {}, so the next start will check this node's data again",
                        layout.unnotedDamage(),
                        e);
            }
        });
    }

    /** Compacts the whole log and all rows. Any thread may call it, but the loop must not wait for the result. */
    public CompletableFuture<@Nullable Void> compactNow() {
        return housekeeper.compactAll();
    }

    /** Any thread may call it. It lists the store's files, so it is not for the request path. */
    public StoreStatistics statistics() {
        long liveBytes = 0;
        long logBytes = 0;
        for (Segment segment : log.segments.all()) {
            liveBytes += segment.liveBytes.get();
            logBytes += segment.length;
        }
        long diskBytes = Disk.bytesUnder(layout.root());
        return new StoreStatistics(
                log.bytesAppended(), liveBytes, logBytes, diskBytes, log.writer.fsyncs(), log.damageCount());
    }

    /** Syncs, runs the last callbacks and saves the key directory. Call it on the loop, or once the loop has ended. */
    @Override
    public void close() throws IOException {
        if (closed) return;
        closed = true;
        boolean healthy = refusal == null;
        refusal = "the store is closed";
        try (lock) {
            try {
                housekeeper.askToStop();
                log.stop();
                if (healthy && !log.writer.hasFailed()) {
                    housekeeper.stop();
                    buffer.drain();
                    buffer.rows.checkpoint();
                    log.segments.saveManifest();
                    log.directory.save(layout.keys(), log.end());
                }
            } finally {
                release();
            }
        }
    }

    private void release() throws IOException {
        log.stop();
        buffer.close();
        housekeeper.stop();
        log.space.dropWorn();
        log.directory.close();
        log.segments.close();
    }
}
