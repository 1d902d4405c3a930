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
        if (holds(Effect.Scope.ROW, path, dot) || holds(Effect.Scope.SUBTREE, path, dot)) return true;
        for (Bytes ancestor : Paths.ancestors(path)) if (holds(Effect.Scope.SUBTREE, ancestor, dot)) return true;
        return holds(Effect.Scope.SUBTREE, Paths.ROOT, dot);
    }

    /** Sweeps if that is due. Among many drops it is due once in as many arrivals, so the cost of each stays flat. */
    void arrived(Dot dot, CausalContext applied) {
        if (awaited.contains(dot) && (count <= FEW || dot.counter() % count == 0 || applied.covers(awaited))) {
            sweep(applied);
        }
    }

    /** Forgets the dots that have arrived, and the drops that have none left to wait for. */
    void sweep(CausalContext applied) {
        if (count == 0) return;
        List<RawRow> drops = new ArrayList<>();
        try (Cursor cursor = rows.scan(FIRST, FIRST.prefixEnd(), false)) {
            while (cursor.next()) drops.add(new RawRow(cursor.key(), cursor.value()));
        }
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
