package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes hint files and reclaims the log's garbage, on a background thread.
 *
 * <p>A segment is compacted by appending what is still live in it to the log, like any other write, and giving it up
 * once that is synced. Only the loop decides what is live, so a copy never overtakes a newer write.
 */
final class Compactor {
    private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
    private static final double WORTHWHILE_GARBAGE = 0.125;

    /** Garbage is allowed in order to save copying, so a segment with next to nothing to copy need not wait. */
    private static final double SPENT_GARBAGE = 0.99;

    /** Giving one up may take a flush of the rows, which then serves for this many. */
    private static final int MAX_SPENT_SEGMENTS = 8;

    private static final int MIN_SLACK_BYTES = 16 << 20;
    /** A step holds up the loop, so it is short until writes outrun compaction. */
    private static final int STEP_ENTRIES = 128;

    private static final int OVERDRAWN_STEP_ENTRIES = 1024;
    private static final int STEP_BYTES = 1 << 20;
    private static final int STEPS_BETWEEN_SEGMENTS = 32;

    /** Runs a task on the loop and waits for its result. */
    interface LoopCalls {
        <T> T call(Supplier<T> task);
    }

    private record Copy(Hint hint, @Nullable Bytes value) {}

    private final Layout layout;
    private final Log log;
    private final Supplier<RowBuffer> rows;
    private final LoopCalls loop;
    private final int segmentBytes;

    /** The size of the removal markers in each segment that has been summarised. */
    private final Map<Integer, Long> markerBytes = new HashMap<>();

    /** Segments up to this one go oldest first, because it has lost records that may have been removal markers. */
    private int lastWithGaps;

    private long copiedEnd;

    /** The smallest that the log has been since it was last within its allowance. */
    private long lowWater = Long.MAX_VALUE;

    Compactor(Layout layout, Log log, Supplier<RowBuffer> rows, LoopCalls loop, int segmentBytes) {
        this.layout = layout;
        this.log = log;
        this.rows = rows;
        this.loop = loop;
        this.segmentBytes = segmentBytes;
    }

    /** Does one piece of work, if there is any. */
    boolean step() throws IOException {
        return step(0);
    }

    /** Leaves the segments up to this one alone, unless writers are being held back. */
    private boolean step(int lastSpared) throws IOException {
        List<Segment> sealed = sealedSegments();
        pace(sealed);
        if (summariseOne(sealed)) return true;
        Segment next = choose(sealed);
        if (next == null || (next.id <= lastSpared && !isOverdrawn())) return false;
        compact(next);
        return true;
    }

    void compactAll() throws IOException {
        log.sync(loop.call(log::beginSegment));
        // Oldest first, as only then do removal markers go.
        List<Segment> ordered = sealedSegments();
        for (Segment segment : ordered) {
            // This may take hours, which the hints and garbage of the segments that fill meanwhile cannot wait for.
            for (int steps = 0; steps < STEPS_BETWEEN_SEGMENTS; steps++) if (!step(ordered.getLast().id)) break;
            if (log.segments.holds(segment)) compact(segment);
        }
        log.space.dropWorn();
        drainedRows().compact();
    }

    private boolean summariseOne(List<Segment> sealed) throws IOException {
        for (Segment segment : sealed) {
            if (markerBytes.containsKey(segment.id)) continue;
            log.segments.unmapOld(segment.id + 1);
            summarise(segment);
            return true;
        }
        return false;
    }

    /** The rows, once they reflect every record so far. */
    private Rows drainedRows() throws IOException {
        RowBuffer buffer = rows.get();
        if (!loop.call(buffer::tryDrain)) throw new IOException("the rows in " + layout.rows() + " take no writes");
        return buffer.rows;
    }

    private List<Segment> sealedSegments() {
        return log.segments.before(LogFormat.segment(log.writer.synced()));
    }

    private @Nullable Segment choose(List<Segment> sealed) {
        if (sealed.isEmpty()) return null;
        Segment oldest = sealed.get(0);
        if (oldest.id <= lastWithGaps) {
            if (!isOverdrawn()) return oldest;
            // The oldest may free nothing, so later garbage goes first once writers are being held back.
            return sealed.stream()
                    .filter(later -> later.id > lastWithGaps && garbage(later) >= WORTHWHILE_GARBAGE)
                    .max(Comparator.comparingDouble(this::garbage))
                    .orElse(oldest);
        }
        Segment best = oldest;
        for (Segment segment : sealed) {
            if (segment.damaged) return segment;
            if (garbage(segment) > garbage(best)) best = segment;
        }
        List<Segment> spent = sealed.stream()
                .filter(segment -> garbage(segment) >= SPENT_GARBAGE)
                .toList();
        if (spent.size() > MAX_SPENT_SEGMENTS) return spent.getFirst();
        if (size(sealed) <= allowance(sealed)) return null;
        // Otherwise the excess is removal markers, which can go only once all older segments have.
        return garbage(best) >= WORTHWHILE_GARBAGE ? best : oldest;
    }

    /**
     * How large the finished segments may be. More garbage means less copying, but the whole directory must stay well
     * under twice the live data, and the current segment, the spare, a worn one and the writers' slack take four segments of that.
     */
    private long allowance(List<Segment> sealed) {
        long live =
                sealed.stream().mapToLong(segment -> segment.liveBytes.get()).sum();
        long garbage = Math.min(live * 3 / 5, Math.max(live / 5, live * 7 / 10 - 4L * segmentBytes));
        return live + Math.max(garbage, segmentBytes);
    }

    private long size(List<Segment> sealed) {
        return sealed.stream().mapToLong(this::cost).sum();
    }

    /** Writers are slowed only while the log grows past its allowance, and not while a mass deletion is cleared up. */
    private void pace(List<Segment> sealed) {
        long size = size(sealed);
        lowWater = Math.max(allowance(sealed), Math.min(lowWater, size));
        log.writer.setOverdraftBytes(Math.max(0, size - lowWater - Math.max(segmentBytes, MIN_SLACK_BYTES)));
    }

    private boolean isOverdrawn() {
        return log.writer.overdraftBytes() > 0;
    }

    /** Tiny segments count for more than their size, so that restarts do not pile up files. */
    private int cost(Segment segment) {
        return Math.max(segment.length, segmentBytes / 16);
    }

    private double garbage(Segment segment) {
        long markers = log.segments.isOldest(segment) ? 0 : markerBytes.getOrDefault(segment.id, 0L);
        return 1 - (double) (segment.liveBytes.get() + markers) / cost(segment);
    }

    private Summary summarise(Segment segment) throws IOException {
        Summary summary = Summary.read(layout, segment.id);
        if (summary == null) {
            try (SegmentScan scan = new SegmentScan(segment)) {
                summary = scan.summary();
                if (scan.damageEnd() > 0) {
                    if (!segment.damaged)
                        LOG.error("{} has unreadable records; its live objects will be moved", segment.path);
                    segment.damaged = true;
                    lastWithGaps = Math.max(lastWithGaps, segment.id);
                }
            }
            if (!segment.damaged) {
                segment.file().truncate(segment.length);
                summary.write(layout.hints(segment.id));
                log.segments.saveManifest();
            }
        }
        markerBytes.put(segment.id, summary.markerBytes());
        return summary;
    }

    private void compact(Segment segment) throws IOException {
        Summary summary = summarise(segment);
        if (segment.id <= lastWithGaps && !log.segments.isOldest(segment)) return;
        copyLive(segment, summary.hints());
        // Anything still live lies in damaged records, which the summary could not list.
        for (int space = 0; space < LogFormat.SPACES && segment.liveBytes.get() > 0; space++) {
            int searched = space;
            copyLive(segment, loop.call(() -> log.directory.select(searched, at -> at.segment() == segment.id)));
        }
        // The copies must be synced, and so must the writes that made the rest garbage.
        log.sync(loop.call(log::end));
        Rows current = drainedRows();
        current.flushThrough(summary.rowsEnd());
        // A damaged stretch counts as holding rows, but none that it held can lie beyond their position.
        log.segments.raiseRowsFloor(Math.min(summary.rowsEnd(), current.position()));
        log.segments.retire(segment, log.space);
        markerBytes.remove(segment.id);
    }

    private void copyLive(Segment segment, List<Hint> hints) throws IOException {
        boolean keepMarkers = !log.segments.isOldest(segment);
        Iterator<Hint> rest = hints.stream()
                .filter(hint -> hint.location() == null ? keepMarkers : segment.liveBytes.get() > 0)
                .iterator();
        while (rest.hasNext()) {
            List<Hint> step = new ArrayList<>();
            int most = isOverdrawn() ? OVERDRAWN_STEP_ENTRIES : STEP_ENTRIES;
            for (long bytes = 0; rest.hasNext() && step.size() < most && bytes < STEP_BYTES; ) {
                Hint hint = rest.next();
                // A large value goes alone, so that no record outgrows the one it came from.
                if (hint.logBytes() >= STEP_BYTES) copyStep(segment, List.of(hint));
                else step.add(hint);
                bytes += hint.logBytes();
            }
            copyStep(segment, step);
        }
    }

    private void copyStep(Segment segment, List<Hint> hints) throws IOException {
        List<Copy> copies = new ArrayList<>();
        for (Hint hint : loop.call(() -> hints.stream().filter(this::isCurrent).toList())) {
            copies.add(new Copy(hint, hint.location() == null ? null : segment.read(hint.key(), hint.location())));
        }
        if (copies.isEmpty()) return;
        pace(sealedSegments());
        // Pacing by the disk keeps the backlog, and so the wait of other writes, short.
        log.sync(copiedEnd);
        copiedEnd = loop.call(() -> append(stillCurrent(copies)));
    }

    private List<Batch.Change> stillCurrent(List<Copy> copies) {
        Batch batch = new Batch();
        for (Copy copy : copies) {
            Hint hint = copy.hint;
            Location location = hint.location();
            if (!isCurrent(hint)) continue;
            if (location == null) batch.remove(hint.space(), hint.key());
            else if (copy.value == null) log.discard(hint.space(), hint.key(), location);
            else batch.put(hint.space(), hint.key(), copy.value, location.hash(), location.ownsRows());
        }
        return batch.changes();
    }

    private long append(List<Batch.Change> changes) {
        log.append(changes);
        return log.end();
    }

    private boolean isCurrent(Hint hint) {
        return Objects.equals(hint.location(), log.directory.peek(hint.space(), hint.key()));
    }
}
