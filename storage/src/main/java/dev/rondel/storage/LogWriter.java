package dev.rondel.storage;

import dev.rondel.storage.RecordWriter.Pending;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that writes and syncs whatever records are waiting. */
final class LogWriter {
    private static final Logger LOG = LoggerFactory.getLogger(LogWriter.class);
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long WAIT_MILLIS = 50;

    /** About a millisecond for each megabyte of overdraft. */
    private static final long BRAKE_NANOS_PER_BYTE = 1;

    private static final long MAX_BRAKE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Queue<Pending> queue = new ConcurrentLinkedQueue<>();
    private final Worker worker = new Worker("rondel-log-sync", this::run);
    private final AtomicLong wanted = new AtomicLong();
    private final AtomicLong fsyncs = new AtomicLong();
    final Disk disk;
    private final SpaceKeeper space;
    private final RecordWriter records;
    private final Runnable onProgress;
    private final boolean syncsAlways;
    private final long intervalNanos;

    private @Nullable Segment current;
    private long syncedAtNanos;
    private volatile long overdraftBytes;
    private volatile long written;
    private volatile long synced;
    private volatile @Nullable String problem;
    private volatile boolean failed;

    LogWriter(Disk disk, SpaceKeeper space, StoreOptions options, Runnable onProgress) {
        this.disk = disk;
        this.space = space;
        this.onProgress = onProgress;
        records = new RecordWriter(disk);
        syncsAlways = options.sync() == StoreOptions.Sync.ALWAYS;
        intervalNanos = syncsAlways ? 0 : options.syncInterval().toNanos();
    }

    void start(long syncedEnd) {
        written = syncedEnd;
        synced = syncedEnd;
        syncedAtNanos = System.nanoTime();
        if (!disk.isStepped()) worker.start();
    }

    /** Queues the record, which waits for {@link #wake} unless the thread is busy anyway. */
    void add(Pending record) {
        queue.add(record);
    }

    void wake() {
        worker.wake();
    }

    /** The address up to which writes may be reported durable. */
    long durable() {
        return syncsAlways ? synced : written;
    }

    long synced() {
        return synced;
    }

    long fsyncs() {
        return fsyncs.get();
    }

    /** By how much writes have outrun compaction. */
    long overdraftBytes() {
        return overdraftBytes;
    }

    void setOverdraftBytes(long bytes) {
        overdraftBytes = bytes;
    }

    /** Why nothing can be written now, or null. */
    @Nullable
    String problem() {
        return problem;
    }

    /** Whether nothing more will ever become durable. */
    boolean hasFailed() {
        return failed;
    }

    /** Has the log synced up to the address, whatever the interval, once the thread next looks. */
    void want(long address) {
        wanted.accumulateAndGet(address, Math::max);
    }

    /** Waits a moment for the log to be synced up to the address, so that the caller can give up between calls. */
    synchronized boolean awaitSynced(long address) {
        want(address);
        if (disk.isStepped()) {
            catchUp();
            return synced >= address;
        }
        wake();
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(WAIT_MILLIS);
        try {
            while (synced < address && System.nanoTime() - deadline < 0) wait(WAIT_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("interrupted while waiting for the log", e);
        }
        return synced >= address;
    }

    /** Writes and syncs what is waiting, if the disk lets it, and ends the thread. */
    void stop() {
        worker.stop();
    }

    private void run() {
        try {
            while (!worker.isStopping() || !queue.isEmpty()) if (!step()) idle();
            sync();
        } catch (IOException | RuntimeException | Error e) {
            fail(e);
        }
    }

    /** Does what the thread would before it next idles, in a store that has none. */
    void catchUp() {
        try {
            boolean goesOn = !failed;
            while (goesOn) goesOn = step();
        } catch (IOException e) {
            fail(e);
        }
    }

    /** Makes nothing more durable, as if the process had been killed. Closing the store then saves nothing. */
    void halt() {
        failed = true;
    }

    /** Says whether there was anything to do. */
    private boolean step() throws IOException {
        if (overdraftBytes > 0 && !queue.isEmpty()) brake();
        List<Pending> group = takeGroup();
        if (!group.isEmpty()) write(group);
        long syncedBefore = synced;
        if (nanosUntilSync() <= 0 || wanted.get() > synced) sync();
        if (group.isEmpty() && synced == syncedBefore) return false;
        onProgress.run();
        return true;
    }

    private void idle() {
        if (synced < written) LockSupport.parkNanos(nanosUntilSync());
        else LockSupport.park();
    }

    private long nanosUntilSync() {
        return intervalNanos - (System.nanoTime() - syncedAtNanos);
    }

    /** Holds writes back so that compaction can catch up, but never while compaction itself waits for the log. */
    private void brake() {
        long until = System.nanoTime() + Math.min(MAX_BRAKE_NANOS, overdraftBytes * BRAKE_NANOS_PER_BYTE);
        while (wanted.get() <= synced && !worker.isStopping() && System.nanoTime() - until < 0)
            LockSupport.parkNanos(until - System.nanoTime());
    }

    private List<Pending> takeGroup() {
        List<Pending> group = new ArrayList<>();
        for (Pending next = queue.peek(); next != null; next = queue.peek()) {
            if (!group.isEmpty() && next.segment().id != group.get(0).segment().id) break;
            group.add(queue.remove());
        }
        return group;
    }

    private void write(List<Pending> group) throws IOException {
        Segment segment = group.get(0).segment();
        boolean isNew = !segment.isOpen();
        // Only the last segment may have a torn tail.
        if (isNew) sync();
        current = segment;
        while (!tryWrite(segment, group)) LockSupport.parkNanos(RETRY_NANOS);
        if (isNew) Disk.syncName(segment.path);
        written = group.getLast().end();
    }

    /** Unlike a failed fsync, a failed write can be repeated, because its bytes are still at hand. */
    private boolean tryWrite(Segment segment, List<Pending> group) throws IOException {
        try {
            if (!segment.isOpen()) space.create(segment);
            records.write(group, synced);
        } catch (IOException e) {
            if (worker.isStopping()) throw e;
            if (problem == null) LOG.error("Cannot write {}; writes are refused until it works", segment.path, e);
            problem = "the disk takes no writes (" + e.getMessage() + "); free some space or repair it";
            return false;
        }
        if (problem != null) LOG.info("{} takes writes again", segment.path);
        problem = null;
        return true;
    }

    private void sync() throws IOException {
        if (current == null || synced == written) return;
        disk.sync(current.file());
        fsyncs.incrementAndGet();
        syncedAtNanos = System.nanoTime();
        current.length = LogFormat.offset(written);
        synchronized (this) {
            synced = written;
            notifyAll();
        }
    }

    private void fail(Throwable cause) {
        LOG.error("The log has failed; writes are refused until the node restarts", cause);
        problem = "the disk has failed (" + cause.getMessage() + "); repair it and restart the node";
        try {
            // After a failed fsync the page cache shows bytes that the disk lacks. A restart must not find them.
            if (current != null && current.isOpen()) current.file().truncate(current.length);
        } catch (IOException e) {
            LOG.error("Cannot cut off the unsynced end of the log; reboot before restarting the node", e);
        }
        failed = true;
        onProgress.run();
    }
}
