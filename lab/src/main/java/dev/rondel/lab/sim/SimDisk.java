package dev.rondel.lab.sim;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.storage.Batch;
import dev.rondel.storage.MemoryStore;
import dev.rondel.storage.Store;
import dev.rondel.storage.WriteRefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** A {@link MemoryStore} that syncs itself a little after each write, and can be slow, full or broken. */
public final class SimDisk implements Store {
    private static final int USUAL_SYNC_MILLIS = 4;

    private MemoryStore memory = new MemoryStore();
    private final List<Durability> waiting = new ArrayList<>();
    private @Nullable SimLoop loop;
    private Consumer<Batch> watcher = batch -> {};
    private int maxSyncMillis = USUAL_SYNC_MILLIS;
    private boolean isSyncDue;
    private boolean isStalled;
    private boolean willFail;
    private boolean hasFailed;
    private long extraBacklogBytes;
    private int openSnapshots;

    /** The contents, to damage or fill. */
    public MemoryStore memory() {
        return memory;
    }

    /** A copy of the store as it is now, for {@link SimNode#restore}. */
    public MemoryStore backup() {
        return memory.copy();
    }

    /** Shows each later batch to the watcher, in place of any earlier one, just after it is applied. */
    public void watch(Consumer<Batch> watcher) {
        this.watcher = watcher;
    }

    public void setMaxSyncMillis(int millis) {
        maxSyncMillis = millis;
    }

    /** While stalled, the disk takes writes and syncs none. */
    public void setStalled(boolean stalled) {
        isStalled = stalled;
        syncSoon();
    }

    /** Makes the disk seem this much further behind with its syncs. */
    public void setExtraBacklog(long bytes) {
        extraBacklogBytes = bytes;
    }

    /** Fails the next sync. From then until a restart nothing becomes durable and writes are refused. */
    public void failNextSync() {
        willFail = true;
    }

    public boolean hasFailed() {
        return hasFailed;
    }

    public int unsyncedBatches() {
        return memory.unsyncedBatches();
    }

    public int openSnapshots() {
        return openSnapshots;
    }

    /** The rows whose keys start with the prefix. */
    public List<RawRow> rows(Bytes prefix) {
        List<RawRow> rows = new ArrayList<>();
        try (Cursor cursor = scan(prefix, prefix.prefixEnd(), false)) {
            while (cursor.next()) rows.add(new RawRow(cursor.key(), cursor.value()));
        }
        return rows;
    }

    void open(SimLoop runLoop) {
        loop = runLoop;
    }

    void crash(int unsyncedBatchesKept) {
        memory.crash(unsyncedBatchesKept);
        waiting.clear();
        isSyncDue = false;
        hasFailed = false;
        openSnapshots = 0;
    }

    void replaceWith(MemoryStore backup) {
        memory = backup.copy();
    }

    void heal() {
        memory.setFull(false);
        watcher = batch -> {};
        maxSyncMillis = USUAL_SYNC_MILLIS;
        extraBacklogBytes = 0;
        willFail = false;
        setStalled(false);
    }

    private void syncSoon() {
        SimLoop runLoop = requireNonNull(loop);
        if (isSyncDue || !runLoop.isAlive()) return;
        isSyncDue = true;
        runLoop.after(runLoop.random().nextInt(1, maxSyncMillis + 1), this::sync);
    }

    private void sync() {
        isSyncDue = false;
        if (isStalled) return;
        hasFailed |= willFail;
        willFail = false;
        if (!hasFailed) memory.sync();
        List<Durability> due = List.copyOf(waiting);
        waiting.clear();
        due.forEach(callback -> callback.settled(!hasFailed));
    }

    @Override
    public void write(Batch batch) {
        if (hasFailed) throw new WriteRefusedException("the disk has failed");
        memory.write(batch);
        syncSoon();
        watcher.accept(batch);
    }

    @Override
    public void whenDurable(Durability callback) {
        waiting.add(callback);
        syncSoon();
    }

    @Override
    public Snapshot snapshot() {
        Snapshot rows = memory.snapshot();
        openSnapshots++;
        return new Snapshot() {
            private boolean isClosed;

            @Override
            public @Nullable Bytes row(Bytes key) {
                return open().row(key);
            }

            @Override
            public Cursor scan(Bytes from, Bytes to, boolean reverse) {
                return open().scan(from, to, reverse);
            }

            private Snapshot open() {
                if (isClosed) throw new IllegalStateException("a closed snapshot was read");
                return rows;
            }

            @Override
            public void close() {
                if (!isClosed) openSnapshots--;
                isClosed = true;
            }
        };
    }

    @Override
    public long backlogBytes() {
        return memory.backlogBytes() + extraBacklogBytes;
    }

    @Override
    public @Nullable Bytes get(int space, Bytes key) {
        return memory.get(space, key);
    }

    @Override
    public long hash(int space, Bytes key) {
        return memory.hash(space, key);
    }

    @Override
    public void forEachObject(int space, ObjLongConsumer<Bytes> visitor) {
        memory.forEachObject(space, visitor);
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        return memory.row(key);
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        return memory.scan(from, to, reverse);
    }

    @Override
    public long damageCount() {
        return memory.damageCount();
    }
}
