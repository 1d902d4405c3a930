package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.RowSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A working copy of one value: a causal context, and rows that map paths to live dots. Objects and every data type
 * are this, and differ only in the deltas that {@link Draft} makes and in how their rows are read.
 *
 * <p>Only an update drops a dot, so deltas commute, and copies with equal contexts hold equal rows. An update touches
 * only the rows on its paths, wherever those are kept. After an exception the copy must be thrown away.
 *
 * <p>See Almeida, Shoker and Baquero, <i>Delta State Replicated Data Types</i>, 2018.
 */
public final class DotKernel {

    /** The most that one update may read or rewrite to drop subtrees. */
    private static final long MAX_DROP_WORK_BYTES = 16 << 20;

    private static final Comparator<Entry> BY_DOT = (one, other) -> one.dot().compareTo(other.dot());

    private final Overlay rows;
    private final History history;
    private final DeferredDrops deferred;
    private CausalContext context;
    private Tally tally;

    /** The paths that the update under way has put its dot at, which the history does not yet show. */
    private final List<Bytes> written = new ArrayList<>();

    private long dropWorkLeft;
    private @Nullable UncoveredWrites uncovered;

    public DotKernel(Summary summary, Overlay rows, History history) {
        this.rows = rows;
        this.history = history;
        deferred = new DeferredDrops(rows, summary.deferredDrops(), summary.awaited());
        context = summary.context();
        tally = summary.tally();
    }

    /** A value that has never been written, held in memory. */
    public static DotKernel empty() {
        return new DotKernel(Summary.EMPTY, new Overlay(), History.NONE);
    }

    public Summary summary() {
        return new Summary(context, tally, deferred.count(), deferred.awaited());
    }

    public CausalContext context() {
        return context;
    }

    public Overlay rows() {
        return rows;
    }

    /** The concurrent writes of an object. */
    public List<Entry> siblings() {
        return siblingsIn(rows);
    }

    public static List<Entry> siblingsIn(RowSource rows) {
        return Row.decode(rows.row(Paths.top(Kind.OBJECT))).entries();
    }

    /** How many members or fields the top-level set or map of this kind has. */
    public static long childrenIn(RowSource rows, Kind kind) {
        return Row.decode(rows.row(Paths.top(kind))).below().children();
    }

    /** Only once it is known that the dots which they wait for will never arrive. */
    public void forgetDeferredDrops() {
        deferred.sweep(deferred.awaited());
    }

    /**
     * Applies a delta, and says whether it was new.
     *
     * @throws RefusedException if it removes part of a subtree too large to do that at once; a merge still can
     */
    public boolean apply(Delta delta) {
        return apply(delta, MAX_DROP_WORK_BYTES);
    }

    /** As {@link #apply}, but never refusing: for a delta that no other copy has applied, so that no merge could help. */
    public boolean applyAtAnyCost(Delta delta) {
        return apply(delta, Long.MAX_VALUE);
    }

    private boolean apply(Delta delta, long maxDropWorkBytes) {
        if (context.contains(delta.dot())) return false;
        begin(delta.dot());
        dropWorkLeft = maxDropWorkBytes;
        for (Effect effect : delta.effects()) perform(delta.dot(), effect);
        end(delta.dot());
        return true;
    }

    void begin(Dot dot) {
        context = context.with(dot);
        written.clear();
        uncovered = null;
        dropWorkLeft = MAX_DROP_WORK_BYTES;
    }

    void perform(Dot dot, Effect effect) {
        if (effect.scope() == Effect.Scope.ROW) changeRow(dot, effect);
        else dropSubtree(dot, effect.path(), effect.drops());
        if (effect.scope() == Effect.Scope.SUPERSEDE) {
            context = context.union(effect.drops());
            deferred.sweep(context);
        } else {
            deferred.add(effect.scope(), effect.path(), effect.drops().minus(context));
        }
    }

    void end(Dot dot) {
        deferred.arrived(dot, context, written);
    }

    Row row(Bytes path) {
        return Row.decode(rows.row(path));
    }

    DeferredDrops deferred() {
        return deferred;
    }

    private void changeRow(Dot dot, Effect effect) {
        Row row = row(effect.path());
        List<Entry> entries = row.entriesOutside(effect.drops());
        if (effect.payload() != null) written.add(effect.path());
        if (effect.payload() != null && !deferred.covers(effect.path(), dot)) {
            entries.removeIf(entry -> entry.dot().equals(dot));
            entries.add(new Entry(dot, effect.payload()));
        }
        replace(effect.path(), row, entries);
    }

    /** Clears the subtree as one range, then puts back what the drop does not cover. */
    private void dropSubtree(Dot dot, Bytes path, CausalContext drops) {
        Tally dropped = path.isEmpty() ? tally : row(path).total(path);
        if (dropped.children() == 0 || drops.isEmpty()) return;
        SortedMap<Bytes, List<Entry>> survivors = new TreeMap<>();
        NavigableSet<Bytes> candidates = rows.isInMemory()
                ? null
                : uncoveredBy(drops.with(dot)).pathsInsteadOfScanning(dropped.bytes(), written);
        if (candidates != null) {
            for (Bytes candidate : candidates.subSet(lowestKey(path), Paths.pastField(path))) {
                Row row = row(candidate);
                chargeDropWork(Math.max(
                        candidate.length(), Tally.of(candidate, row.entries()).bytes()));
                keep(candidate, row, drops, survivors);
            }
        } else {
            if (!rows.isInMemory()) chargeDropWork(dropped.bytes());
            try (Cursor cursor = rows.scan(lowestKey(path), Paths.pastField(path), false)) {
                while (cursor.next()) keep(cursor.key(), Row.decode(cursor.value()), drops, survivors);
            }
        }
        // Rewriting a field in memory is cheap, but one update may name it any number of times.
        if (rows.isInMemory() && !path.isEmpty())
            survivors.forEach(
                    (key, entries) -> chargeDropWork(Tally.of(key, entries).bytes()));
        rows.deleteRows(lowestKey(path), Paths.pastField(path));
        if (path.isEmpty()) tally = Tally.ZERO;
        else addAbove(path, Tally.ZERO.minus(dropped));
        survivors.forEach(this::put);
    }

    /** The removes of one update share a context, and so share this. */
    private UncoveredWrites uncoveredBy(CausalContext drops) {
        CausalContext dots = context.minus(drops);
        if (uncovered == null || !uncovered.dots.equals(dots))
            uncovered = new UncoveredWrites(dots, history, MAX_DROP_WORK_BYTES);
        return uncovered;
    }

    private static void keep(Bytes path, Row row, CausalContext drops, Map<Bytes, List<Entry>> survivors) {
        List<Entry> entries = row.entriesOutside(drops);
        if (!entries.isEmpty()) survivors.put(path, entries);
    }

    private static Bytes lowestKey(Bytes path) {
        return path.isEmpty() ? Paths.firstBelow(path) : path;
    }

    private void chargeDropWork(long bytes) {
        dropWorkLeft -= bytes;
        if (dropWorkLeft >= 0) return;
        throw new RefusedException(
                "the context is too old to remove more than %d MB with; fetch a new one and try again"
                        .formatted(MAX_DROP_WORK_BYTES >> 20));
    }

    private void put(Bytes path, List<Entry> entries) {
        replace(path, row(path), entries);
    }

    void replace(Bytes path, Row old, List<Entry> entries) {
        if (entries.isEmpty() && old.entries().isEmpty()) return;
        if (entries.size() > 1) entries.sort(BY_DOT);
        Row row = new Row(entries, old.below());
        store(path, row);
        addAbove(path, row.total(path).minus(old.total(path)));
    }

    private void addAbove(Bytes path, Tally changeOfChild) {
        Tally change = changeOfChild;
        List<Bytes> ancestors = Paths.ancestors(path);
        for (int i = ancestors.size() - 1; i >= 0; i--) {
            Row old = row(ancestors.get(i));
            Row row = new Row(old.entries(), old.below().plus(change));
            store(ancestors.get(i), row);
            change = change.withChildren(Boolean.compare(row.exists(), old.exists()));
        }
        tally = tally.plus(change);
    }

    private void store(Bytes path, Row row) {
        if (row.exists()) rows.putRow(path, row.encode());
        else rows.deleteRow(path);
    }
}
