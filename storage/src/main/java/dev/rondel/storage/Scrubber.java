package dev.rondel.storage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Checks the checksums in the log and the rows, one file a step, on the {@link Housekeeper}'s thread. */
final class Scrubber {
    private static final long BYTES_PER_SECOND = 8 << 20;

    private final Log log;
    private final Supplier<Rows> rows;
    private final Compactor.LoopCalls loop;
    private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
    private final List<Runnable> served = new ArrayList<>();
    private final Deque<Segment> segments = new ArrayDeque<>();
    private final Deque<Path> tables = new ArrayDeque<>();
    private volatile boolean isHurried;
    private long nextStepAt = System.nanoTime();

    Scrubber(Log log, Supplier<Rows> rows, Compactor.LoopCalls loop) {
        this.log = log;
        this.rows = rows;
        this.loop = loop;
    }

    /** A pass that is under way starts again, and then answers all who asked. Any thread may call it. */
    void request(boolean hurry, Runnable done) {
        isHurried = hurry;
        requests.add(done);
    }

    /** Does one piece of work, if any is due. */
    boolean step() throws IOException {
        if (!requests.isEmpty()) begin();
        if (served.isEmpty() || (!isHurried && System.nanoTime() - nextStepAt < 0)) return false;
        long bytes = 0;
        if (!segments.isEmpty()) {
            bytes = check(segments.pop());
        } else if (!tables.isEmpty()) {
            bytes = rows.get().check(tables.pop());
        } else {
            served.forEach(log::post);
            served.clear();
        }
        nextStepAt = System.nanoTime() + TimeUnit.SECONDS.toNanos(bytes) / BYTES_PER_SECOND;
        return true;
    }

    /** Only a segment that no longer grows can be scanned, so the current one is ended first. */
    private void begin() throws IOException {
        long end = loop.call(log::beginSegment);
        log.sync(end);
        segments.clear();
        segments.addAll(log.segments.before(LogFormat.segment(end)));
        tables.clear();
        tables.addAll(rows.get().tables());
        while (!requests.isEmpty()) served.add(requests.remove());
    }

    /** Marks a damaged segment, which compaction then empties, dropping each object that it cannot read. */
    private long check(Segment segment) {
        if (segment.damaged || !segment.file().isOpen()) return 0;
        try (SegmentScan scan = new SegmentScan(segment)) {
            segment.damaged |= scan.damageEnd() > 0;
        } catch (IOException | InternalError unreadable) {
            // The JVM reports a bad sector under a mapped file as an InternalError.
            segment.damaged = true;
        }
        if (segment.damaged) log.reportDamage(segment.path + " has unreadable records");
        return segment.length;
    }
}
