package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Where one update's removes of subtrees may leave something. Whatever outlives a drop was written by an update that it
 * does not cover, and those are usually far fewer than the subtree's rows. The history is read at most once for them.
 */
final class UncoveredWrites {
    /** About what reading a delta costs, in bytes of rows. */
    private static final long BYTES_PER_DELTA = 32;

    private static final long BYTES_PER_PATH = 16;

    /** Up to this, scanning subtrees is cheaper than any look at the history. */
    private static final long SMALL_BYTES = 16 << 10;

    final CausalContext dots;
    private final History history;
    private final long maxBytes;
    private final NavigableSet<Bytes> paths = new TreeSet<>();
    private long pathBytes;
    private long subtreeBytes;
    private boolean isRead;
    private boolean isComplete;
    private int ownPathsTaken;

    /** @param maxBytes the most to hold of paths; the history is tried before scans have taken half as much */
    UncoveredWrites(CausalContext dots, History history, long maxBytes) {
        this.dots = dots;
        this.history = history;
        this.maxBytes = maxBytes;
    }

    /**
     * Null if the next subtree is to be scanned: the scans so far are still the cheaper way, or the history cannot tell.
     *
     * @param own the paths that the update itself has written so far
     */
    @Nullable
    NavigableSet<Bytes> pathsInsteadOfScanning(long bytes, List<Bytes> own) {
        subtreeBytes += bytes;
        if (subtreeBytes <= Math.clamp(dots.dotCount() * BYTES_PER_DELTA, SMALL_BYTES, maxBytes / 2)) return null;
        if (!isRead) isComplete = history.visit(dots, this::take) && pathBytes <= maxBytes;
        isRead = true;
        if (!isComplete) return null;
        paths.addAll(own.subList(ownPathsTaken, own.size()));
        ownPathsTaken = own.size();
        return paths;
    }

    private void take(Delta delta) {
        for (Effect effect : delta.effects()) {
            if (effect.payload() != null
                    && pathBytes <= maxBytes
                    && paths.add(effect.path().compact()))
                pathBytes += effect.path().length() + BYTES_PER_PATH;
        }
    }
}
