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

/** A store that syncs itself a little after each write, and can be slow, full or broken. */
public final class SimDisk implements Store {
    private static final int USUAL_SYNC_MILLIS = 4;

    private final Medium medium;
    private @Nullable SimLoop loop;
    private Consumer<Batch> watcher = _ -> {};
    private int maxSyncMillis = USUAL_SYNC_MILLIS;
    private boolean isSyncDue;
    private boolean isStalled;
    private long extraBacklogBytes;
    private int openSnapshots;

    SimDisk(Medium medium) {
        this.medium = medium;
    }

    Medium medium() {
        return medium;
    }

    /** The contents, to damage or fill. */
    public MemoryStore memory() {
        return (MemoryStore) medium.store();
    }

    /** A copy of the store as it is now, for {@link SimNode#restore}. */
    public MemoryStore backup() {
        return memory().copy();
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
        medium.setFailing(true);
    }

    public boolean hasFailed() {
        return medium.hasFailed();
    }

    public int unsyncedBatches() {
        return memory().unsyncedBatches();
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
        medium.open(runLoop);
    }

    void crash(int unsyncedKept) {
        medium.crash(unsyncedKept);
        isSyncDue = false;
        openSnapshots = 0;
    }

    void heal() {
        medium.setFull(false);
        watcher = _ -> {};
        maxSyncMillis = USUAL_SYNC_MILLIS;
        extraBacklogBytes = 0;
        medium.setFailing(false);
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
        if (!isStalled) medium.sync();
    }

    @Override
    public void write(Batch batch) {
        if (hasFailed()) throw new WriteRefusedException("the disk has failed");
        medium.store().write(batch);
        syncSoon();
        watcher.accept(batch);
    }

    @Override
    public @Nullable String refusal() {
        return medium.store().refusal();
    }

    @Override
    public void whenDurable(Durability callback) {
        medium.whenSettled(false, callback);
        syncSoon();
    }

    @Override
    public void whenSynced(Durability callback) {
        medium.whenSettled(true, callback);
        syncSoon();
    }

    /** Always hurried, since a slow scrub is paced by the real clock. */
    @Override
    public void scrub(boolean hurry, Runnable done) {
        medium.store().scrub(true, done);
    }

    @Override
    public Snapshot snapshot() {
        Snapshot rows = medium.store().snapshot();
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
        return medium.store().backlogBytes() + extraBacklogBytes;
    }

    @Override
    public @Nullable Bytes get(int space, Bytes key) {
        return medium.store().get(space, key);
    }

    @Override
    public long hash(int space, Bytes key) {
        return medium.store().hash(space, key);
    }

    @Override
    public void forEachObject(int space, ObjLongConsumer<Bytes> visitor) {
        medium.store().forEachObject(space, visitor);
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        return medium.store().row(key);
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        return medium.store().scan(from, to, reverse);
    }

    @Override
    public void damageNoted() {
        medium.store().damageNoted();
    }

    @Override
    public long damageCount() {
        return medium.store().damageCount();
    }
}
