package dev.rondel.crdt;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.RawRow;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins two copies of a value into a third, row by row, a page at a time. A dot survives if both copies hold it, or
 * if the one that lacks it has neither applied it nor deferred a drop of it.
 */
public final class Merge {
    private final RowStream ours;
    private final CausalContext ourContext;
    private final CausalContext theirContext;
    private final Deque<RawRow> ourRows = new ArrayDeque<>();
    private final Deque<RawRow> theirRows = new ArrayDeque<>();
    private boolean hasAllOfTheirs;
    private boolean done;

    public Merge(RowStream ours, CausalContext theirContext) {
        this.ours = ours;
        this.ourContext = ours.summary().context();
        this.theirContext = theirContext;
    }

    /** The join of two copies that fit in memory. Neither is changed. */
    public static DotKernel of(DotKernel one, DotKernel other) {
        Merge merge = new Merge(new RowStream(one.rows(), one.summary()), other.context());
        merge.offer(new RowStream(other.rows(), other.summary()).next(Integer.MAX_VALUE), true);
        DotKernel joined = new DotKernel(merge.startingSummary(), new Overlay(), History.NONE);
        while (!merge.isDone()) merge.step(joined, Integer.MAX_VALUE);
        return joined;
    }

    /** The summary of the third copy while it has no rows. It is a true value only once the merge is done. */
    public Summary startingSummary() {
        return new Summary(ourContext.union(theirContext), Tally.ZERO, 0, CausalContext.EMPTY);
    }

    public boolean needsPage() {
        return theirRows.isEmpty() && !hasAllOfTheirs;
    }

    /** Takes the next page of the other copy's {@link RowStream}. */
    public void offer(List<RawRow> page, boolean last) {
        theirRows.addAll(page);
        hasAllOfTheirs = last;
    }

    public boolean isDone() {
        return done;
    }

    /** Writes joined rows until a page of either copy runs out. Deferred drops sort first, so they are in place in time. */
    public void step(DotKernel joined, int pageBytes) {
        if (ourRows.isEmpty() && !ours.isDone()) ourRows.addAll(ours.next(pageBytes));
        while (!needsPage() && (!ourRows.isEmpty() || ours.isDone())) {
            RawRow our = ourRows.peek();
            RawRow their = theirRows.peek();
            if (our == null && their == null) {
                joined.deferred().sweep(joined.context());
                done = true;
                return;
            }
            int order = our == null ? 1 : their == null ? -1 : our.key().compareTo(their.key());
            join(joined, order <= 0 ? ourRows.pop() : null, order >= 0 ? theirRows.pop() : null);
        }
    }

    private void join(DotKernel joined, @Nullable RawRow our, @Nullable RawRow their) {
        Bytes path = requireNonNull(our != null ? our : their).key();
        if (DeferredDrops.isDeferredDrop(path)) {
            if (our != null) joined.deferred().add(our);
            if (their != null) joined.deferred().add(their);
            return;
        }
        Row ourRow = our == null ? Row.ABSENT : Row.decode(our.value());
        Row theirRow = their == null ? Row.ABSENT : Row.decode(their.value());
        List<Entry> entries = ourRow.entriesOutside(theirContext.minus(theirRow.dots(entry -> true)));
        entries.addAll(theirRow.entriesOutside(ourContext));
        entries.removeIf(entry -> joined.deferred().covers(path, entry.dot()));
        // Rows arrive in order and parents first, so nothing is at this path yet, and looking would cost a read.
        joined.replace(path, Row.ABSENT, entries);
    }
}
