package dev.rondel.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the key directory and the rows level with the log when a store opens. */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private final Layout layout;
    private final Log log;
    private final Segments segments;
    private final Rows rows;
    private final long rowsPosition;
    private final List<Segment> toReplay = new ArrayList<>();
    private final List<Segment> withGaps = new ArrayList<>();

    /** The address after the last record that was lost along with its keys, or 0. */
    private long gapEnd;

    Recovery(Layout layout, Log log, Rows rows) {
        this.layout = layout;
        this.log = log;
        this.rows = rows;
        segments = log.segments;
        rowsPosition = rows.position();
    }

    /** Each step can be cut short by another crash: evidence of damage goes only after the removals it calls for. */
    void run() throws IOException {
        Manifest manifest = Manifest.read(layout.manifest());
        findSegments(manifest);
        // Without the manifest, the saved keys may point into a segment that is not known to be lost.
        boolean stoppedCleanly = manifest != null
                && segments.lastId() == LogFormat.segment(rowsPosition)
                && rowsPosition >= segments.rowsFloor()
                && log.directory.load(layout.keys(), rowsPosition);
        if (!stoppedCleanly) {
            if (segments.lastId() > 0) LOG.info("Rebuilding the key directory of {} from the log", layout.root());
            double allHintBytes =
                    segments.all().stream().mapToLong(this::hintBytes).sum();
            long hintBytesSoFar = 1;
            for (Segment segment : segments.all()) {
                hintBytesSoFar += hintBytes(segment);
                index(segment, allHintBytes / hintBytesSoFar);
            }
        }
        Map<Integer, Long> shortened = shortenedSegments();
        boolean rowsLost = gapEnd > rowsPosition || rowsPosition < segments.rowsFloor();
        rememberDamage(log.damageCount() > 0 || rowsLost || !shortened.isEmpty());
        segments.saveManifest();
        log.start();
        log.append(List.of());
        dropUntrusted(rowsLost, shortened);
        log.sync();
        for (Segment segment : toReplay) {
            try (SegmentScan scan = new SegmentScan(segment)) {
                scan.replayRows(rowsPosition, rows::apply);
            }
        }
        if (rowsLost) rows.checkpoint();
        for (Segment segment : withGaps) {
            try (SegmentScan scan = new SegmentScan(segment)) {
                scan.summary().write(layout.hints(segment.id));
            }
        }
        segments.saveManifest();
        Files.deleteIfExists(layout.keys());
    }

    /** Recovery and compaction remove the evidence, and the process may end before {@link Store#damageNoted}. */
    private void rememberDamage(boolean isFound) throws IOException {
        Path marker = layout.unnotedDamage();
        if (Files.exists(marker)) {
            log.reportDamage("an earlier start found some in %s, and ended too soon".formatted(layout.root()));
        } else if (isFound) {
            Disk.syncName(Files.createFile(marker));
        }
    }

    /** Opens every segment that should exist, as an empty file if it is lost, and gathers their synced lengths. */
    private void findSegments(@Nullable Manifest saved) throws IOException {
        List<Integer> found = layout.segmentIds();
        Manifest manifest = saved == null ? guessManifest(found) : saved;
        NavigableMap<Integer, Integer> lengths = manifest.lengths();
        segments.raiseRowsFloor(manifest.rowsFloor());
        int lastListed = lengths.isEmpty() ? 0 : lengths.lastKey();
        int last = Math.max(LogFormat.segment(rowsPosition), found.isEmpty() ? 0 : found.getLast());
        for (int id = lastListed + 1; id <= last; id++) {
            // A segment is begun for a record, and synced before the next is begun.
            lengths.put(id, id < last ? CheckedFile.PREAMBLE_BYTES + LogFormat.RECORD_OVERHEAD : 0);
        }
        for (Map.Entry<Integer, Integer> listed : lengths.entrySet()) {
            Segment segment = segments.add(listed.getKey());
            segment.open();
            CheckedFile.checkVersion(segment.path, segment.file());
            segment.length = listed.getValue();
        }
        for (Segment segment : segments.all()) {
            for (long synced : new long[] {SegmentScan.syncedBefore(segment), rowsPosition}) {
                if (!lengths.containsKey(LogFormat.segment(synced))) continue;
                Segment named = segments.get(LogFormat.segment(synced));
                named.length = Math.max(named.length, LogFormat.offset(synced));
            }
        }
        // Compaction was about to delete these.
        for (int id : found) if (!lengths.containsKey(id)) segments.deleteFiles(id);
    }

    /** If segments were compacted away, rows that reflect nothing cannot be rebuilt; others are taken on trust. */
    private static Manifest guessManifest(List<Integer> found) {
        NavigableMap<Integer, Integer> lengths = new TreeMap<>();
        for (int id : found) lengths.put(id, 0);
        return new Manifest(lengths.isEmpty() || lengths.lastKey() == lengths.size() ? 0 : 1, lengths);
    }

    private long hintBytes(Segment segment) {
        return layout.hints(segment.id).toFile().length();
    }

    private void index(Segment segment, double growth) throws IOException {
        Summary summary = Summary.read(layout, segment.id);
        if (summary == null || summary.rowsEnd() > rowsPosition) {
            if (summary != null) segment.length = summary.length();
            try (SegmentScan scan = new SegmentScan(segment)) {
                if (scan.damageEnd() > 0) noteGap(segment, scan.damageEnd(), summary != null);
                if (summary == null) summary = scan.summary();
            }
            // After a crash of the process alone, what was just read may be only in the page cache.
            if (!segment.damaged) segment.file().truncate(summary.length());
            segment.file().force(true);
        }
        segment.length = summary.length();
        log.directory.applyAll(summary.hints(), growth);
        if (summary.rowsEnd() > rowsPosition) toReplay.add(segment);
    }

    private void noteGap(Segment segment, long end, boolean hasHints) {
        segment.damaged = true;
        log.reportDamage("%s has unreadable records before byte %d".formatted(segment.path, LogFormat.offset(end)));
        // With hints the keys are known, and each damaged object is dropped when it is read.
        if (!hasHints || end > rowsPosition) gapEnd = Math.max(gapEnd, end);
        if (!hasHints) withGaps.add(segment);
    }

    private Map<Integer, Long> shortenedSegments() throws IOException {
        Map<Integer, Long> sizes = new HashMap<>();
        for (Segment segment : segments.all()) {
            long size = segment.file().size();
            if (size >= segment.length || segment.length <= CheckedFile.PREAMBLE_BYTES) continue;
            sizes.put(segment.id, size);
            segment.damaged = true;
        }
        return sizes;
    }

    /** An object that owns rows cannot be trusted if they are lost, or if a gap may hide a later version of it. */
    private void dropUntrusted(boolean rowsLost, Map<Integer, Long> shortened) {
        long trustedFrom = rowsLost ? Long.MAX_VALUE : gapEnd;
        if (trustedFrom == 0 && shortened.isEmpty()) return;
        long dropped = log.removeAll(location -> (location.ownsRows() && location.address() < trustedFrom)
                || LogFormat.offset(location.address()) + (long) location.bytes()
                        > shortened.getOrDefault(location.segment(), Long.MAX_VALUE));
        if (dropped > 0 || rowsLost) {
            String cause = rowsLost ? "the rows cannot be brought level with the log" : "part of the log is lost";
            log.reportDamage("%s in %s, so %d objects were dropped".formatted(cause, layout.root(), dropped));
        }
    }
}
