package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The log as the loop sees it: it gives each batch its address, points the key directory there, and serves objects
 * from memory until the writer has caught up. Until {@link #serve}, the opening thread stands in for the loop.
 */
final class Log {
    private static final Logger LOG = LoggerFactory.getLogger(Log.class);
    private static final int REMOVALS_PER_RECORD = 1024;

    private record Waiter(long address, Store.Durability callback) {}

    final Segments segments;
    final KeyDirectory directory;
    final SpaceKeeper space;
    final LogWriter writer;

    private final int segmentBytes;
    private final Executor loop;
    private final Deque<RecordWriter.Pending> backlog = new ArrayDeque<>();
    private final Unwritten unwritten = new Unwritten();
    private final Deque<Waiter> waiters = new ArrayDeque<>();
    private final Deque<Waiter> syncWaiters = new ArrayDeque<>();
    private final AtomicBoolean settleDue = new AtomicBoolean();
    private final AtomicLong bytesAppended = new AtomicLong();
    private final AtomicLong damageCount = new AtomicLong();
    private volatile boolean serving;
    private volatile long end;
    private long backlogBytes;
    private boolean wakeDue;
    private boolean sealed = true;

    Log(Layout layout, StoreOptions options, Disk disk, Executor loop) {
        this.loop = loop;
        segmentBytes = options.segmentBytes();
        segments = new Segments(layout);
        directory = new KeyDirectory(segments);
        space = new SpaceKeeper(layout, disk, segmentBytes);
        writer = new LogWriter(disk, space, options, this::settleSoon);
    }

    /** Starts writing, in a new segment after those that recovery found. */
    void start() {
        int last = segments.lastId();
        end = last == 0 ? 0 : segments.get(last).end();
        space.start();
        writer.start(end);
    }

    void serve() {
        settle();
        serving = true;
    }

    /** The address after the last record. */
    long end() {
        return end;
    }

    /** The address that the next record gets if it has this size. */
    long nextAddress(int recordBytes) {
        boolean fits = !sealed && (long) LogFormat.offset(end) + recordBytes <= segmentBytes;
        return fits ? end : LogFormat.address(LogFormat.segment(end) + 1, CheckedFile.PREAMBLE_BYTES);
    }

    /** Makes the next record begin a new segment. */
    void seal() {
        sealed = true;
    }

    /** Ends the current segment now, and returns the address after the empty record that begins the next. */
    long beginSegment() {
        seal();
        append(List.of());
        return end;
    }

    void append(List<Batch.Change> changes) {
        append(changes, LogFormat.recordBytes(changes));
    }

    void append(List<Batch.Change> changes, int recordBytes) {
        long address = nextAddress(recordBytes);
        int id = LogFormat.segment(address);
        Segment segment = address == end ? segments.get(id) : segments.add(id);
        RecordWriter.Pending record = new RecordWriter.Pending(segment, address, recordBytes, changes);
        sealed = false;
        end = record.end();
        backlog.add(record);
        backlogBytes += recordBytes;
        bytesAppended.addAndGet(recordBytes);
        writer.add(record);
        index(changes, address + LogFormat.HEADER_BYTES);
        wakeSoon();
    }

    private void index(List<Batch.Change> changes, long firstEntry) {
        long address = firstEntry;
        for (Batch.Change change : changes) {
            int bytes = (int) LogFormat.Entry.of(change).bytes();
            if (change instanceof Batch.Put put) {
                directory.put(put.space(), put.key(), new Location(address, bytes, put.hash(), put.ownsRows()));
                unwritten.add(address, put.value());
            } else if (change instanceof Batch.Remove remove) {
                directory.remove(remove.space(), remove.key());
            }
            address += bytes;
        }
    }

    @Nullable
    Bytes get(int space, Bytes key) {
        Location location = directory.get(space, key);
        if (location == null) return null;
        Bytes value = unwritten.at(location.address());
        if (value == null) value = segments.read(key, location, LogFormat.segment(end));
        if (value == null) throw new DamagedException(discard(space, key, location));
        return value;
    }

    /** Drops an object whose entry is damaged, and describes the damage. */
    String discard(int space, Bytes key, Location location) {
        Segment segment = segments.get(location.segment());
        String problem = "the record of key %s in space %d is damaged at byte %d of %s"
                .formatted(key, space, LogFormat.offset(location.address()), segment.path);
        segment.damaged = true;
        // Compaction moves everything else out of a damaged segment, once it is sealed.
        if (segment.id == LogFormat.segment(end)) seal();
        append(List.of(new Batch.Remove(space, key)));
        reportDamage(problem);
        return problem;
    }

    /** Removes the chosen objects and returns their number. */
    long removeAll(Predicate<Location> doomed) {
        long count = 0;
        for (int space = 0; space < LogFormat.SPACES; space++) {
            List<Batch.Change> removals = directory.select(space, doomed).stream()
                    .<Batch.Change>map(hint -> new Batch.Remove(hint.space(), hint.key()))
                    .toList();
            for (int from = 0; from < removals.size(); from += REMOVALS_PER_RECORD) {
                append(removals.subList(from, Math.min(from + REMOVALS_PER_RECORD, removals.size())));
            }
            count += removals.size();
        }
        return count;
    }

    void reportDamage(String problem) {
        LOG.error("Damage found: {}", problem);
        damageCount.incrementAndGet();
    }

    /** Blocks until all records so far are synced. */
    void sync() throws IOException {
        sync(end);
    }

    void sync(long address) throws IOException {
        while (!writer.awaitSynced(address)) {
            String problem = writer.problem();
            if (problem != null) throw new IOException(problem);
        }
    }

    void whenDurable(Store.Durability callback) {
        waiters.add(new Waiter(end, callback));
        if (end <= writer.durable() || writer.hasFailed()) settleSoon();
    }

    void whenSynced(Store.Durability callback) {
        syncWaiters.add(new Waiter(end, callback));
        if (end <= writer.synced() || writer.hasFailed()) {
            settleSoon();
        } else {
            writer.want(end);
            wakeSoon();
        }
    }

    /** Runs the task on the loop, unless the store or the loop has stopped. */
    void post(Runnable task) {
        if (!serving) return;
        try {
            loop.execute(() -> {
                if (serving) task.run();
            });
        } catch (RejectedExecutionException e) {
            LOG.debug("The loop stopped before the store did", e);
        }
    }

    /** Waking at the end of the loop's turn lets all its writes share one fsync. */
    private void wakeSoon() {
        if (wakeDue || !serving) return;
        wakeDue = true;
        post(() -> {
            wakeDue = false;
            writer.wake();
        });
    }

    private void settleSoon() {
        if (serving && !settleDue.getAndSet(true)) post(this::settle);
    }

    private void settle() {
        settleDue.set(false);
        // Read first: once it is set, the durable address is final.
        boolean failed = writer.hasFailed();
        long durable = writer.durable();
        while (!backlog.isEmpty() && backlog.getFirst().end() <= durable) {
            backlogBytes -= backlog.removeFirst().bytes();
        }
        unwritten.forgetBefore(durable);
        answer(waiters, durable, failed);
        answer(syncWaiters, writer.synced(), failed);
    }

    private static void answer(Deque<Waiter> waiters, long durable, boolean failed) {
        // Callbacks that these ask for wait for the next turn, so that they cannot hold the loop for ever.
        for (int left = waiters.size(); left > 0 && !waiters.isEmpty(); left--) {
            boolean safe = waiters.getFirst().address <= durable;
            if (!safe && !failed) break;
            try {
                waiters.removeFirst().callback.settled(safe);
            } catch (RuntimeException e) {
                LOG.error("A durability callback failed", e);
            }
        }
    }

    long backlogBytes() {
        return backlogBytes;
    }

    long bytesAppended() {
        return bytesAppended.get();
    }

    long damageCount() {
        return damageCount.get();
    }

    /** Syncs what can be synced and runs the last callbacks. */
    void stop() {
        serving = false;
        writer.stop();
        space.stop();
        settle();
    }
}
