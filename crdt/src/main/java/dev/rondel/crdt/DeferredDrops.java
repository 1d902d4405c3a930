package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.RawRow;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Drops that name dots which have not arrived. Each is a row of its own, outside the tree of fields, so that removing
 * a field cannot lose it and a replica with many pays no more for an update than one with few.
 */
final class DeferredDrops {
    private static final Bytes FIRST = Bytes.EMPTY.append(0);
    private static final int FEW = 32;
    private static final int LIKELY_PATHS = 2;

    private final Overlay rows;
    private int count;
    private CausalContext awaited;

    DeferredDrops(Overlay rows, int count, CausalContext awaited) {
        this.rows = rows;
        this.count = count;
        this.awaited = awaited;
    }

    static boolean isDeferredDrop(Bytes rowKey) {
        return rowKey.startsWith(FIRST);
    }

    int count() {
        return count;
    }

    CausalContext awaited() {
        return awaited;
    }

    void add(Effect.Scope scope, Bytes path, CausalContext unseen) {
        if (!unseen.isEmpty()) add(key(scope, path), unseen);
    }

    /** Takes over a deferred drop as another replica stores it. */
    void add(RawRow row) {
        add(row.key(), decode(row.value()));
    }

    private void add(Bytes key, CausalContext dots) {
        CausalContext before = count == 0 ? CausalContext.EMPTY : decode(rows.row(key));
        if (before.isEmpty()) count++;
        put(key, before.union(dots));
    }

    /** Whether a drop has been waiting for this dot at this path. */
    boolean covers(Bytes path, Dot dot) {
        if (!awaited.contains(dot)) return false;
        // Concurrent updates all rewrite the top row, so its drop is usually the only one, and spares the look-ups.
        Bytes ofTopRow = count == 1 ? rows.row(key(Effect.Scope.ROW, path.slice(0, 1))) : null;
        if (ofTopRow != null) return path.length() == 1 && decode(ofTopRow).contains(dot);
        if (holds(Effect.Scope.ROW, path, dot) || holds(Effect.Scope.SUBTREE, path, dot)) return true;
        for (Bytes ancestor : Paths.ancestors(path)) if (holds(Effect.Scope.SUBTREE, ancestor, dot)) return true;
        return holds(Effect.Scope.SUBTREE, Paths.ROOT, dot);
    }

    /** Sweeps if that is due. Among many drops it is due once in as many arrivals, so the cost of each stays flat. */
    void arrived(Dot dot, CausalContext applied, List<Bytes> pathsOfDot) {
        if (awaited.contains(dot) && (count <= FEW || dot.counter() % count == 0 || applied.covers(awaited))) {
            sweep(applied, pathsOfDot);
        }
    }

    /** Forgets the dots that have arrived, and the drops that have none left to wait for. */
    void sweep(CausalContext applied) {
        sweep(applied, List.of());
    }

    /** A scan of stored rows costs several look-ups, and writers of one hot value defer drops all the time. */
    private List<RawRow> all(List<Bytes> likelyPaths) {
        List<RawRow> drops = new ArrayList<>();
        for (int i = 0; i < Math.min(likelyPaths.size(), LIKELY_PATHS) && drops.size() < count; i++) {
            Bytes key = key(Effect.Scope.ROW, likelyPaths.get(i));
            Bytes value = likelyPaths.indexOf(likelyPaths.get(i)) == i ? rows.row(key) : null;
            if (value != null) drops.add(new RawRow(key, value));
        }
        if (drops.size() == count) return drops;
        drops.clear();
        try (Cursor cursor = rows.scan(FIRST, FIRST.prefixEnd(), false)) {
            while (cursor.next()) drops.add(new RawRow(cursor.key(), cursor.value()));
        }
        return drops;
    }

    private void sweep(CausalContext applied, List<Bytes> likelyPaths) {
        if (count == 0) return;
        List<RawRow> drops = all(likelyPaths);
        awaited = CausalContext.EMPTY;
        count = 0;
        for (RawRow drop : drops) {
            CausalContext unseen = decode(drop.value()).minus(applied);
            if (unseen.isEmpty()) rows.deleteRow(drop.key());
            else {
                count++;
                put(drop.key(), unseen);
            }
        }
    }

    private void put(Bytes key, CausalContext dots) {
        Encoder value = new Encoder();
        dots.encode(value);
        rows.putRow(key, value.toBytes());
        awaited = awaited.union(dots.withoutGaps());
    }

    private boolean holds(Effect.Scope scope, Bytes path, Dot dot) {
        return decode(rows.row(key(scope, path))).contains(dot);
    }

    private static Bytes key(Effect.Scope scope, Bytes path) {
        return FIRST.append(Effect.Scope.ALL.indexOf(scope)).concat(path);
    }

    private static CausalContext decode(@Nullable Bytes value) {
        return value == null ? CausalContext.EMPTY : CausalContext.decode(new Decoder(value));
    }
}
