package dev.rondel.vnode.query;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.SiblingRule;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.storage.Batch;
import dev.rondel.storage.Store;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import dev.rondel.vnode.shard.ShardKeys;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One bounded step of a search through this node's rows. It deletes any that it finds to be void. */
final class Scanner {
    private static final int MAX_RESULT_BYTES = 64 << 10;
    /** Work is counted in bytes read or matched. This much takes a few milliseconds. */
    private static final long MAX_WORK = 1 << 20;

    private static final int WORK_PER_ROW = 512;
    private static final int WORK_PER_SEEK = 4 * WORK_PER_ROW;

    private final Site site;
    private final Store store;
    private final Values values;
    private final Inquiry.Scan scan;
    private final Search search;
    private final List<Bytes> positions = new ArrayList<>();
    private final Batch voidRows = new Batch();
    private long resultBytes;
    private long work;

    Scanner(Site site, Values values, Inquiry.Scan scan) {
        this.site = site;
        this.store = site.store();
        this.values = values;
        this.scan = scan;
        this.search = scan.search();
    }

    Inquiry.Step step() {
        Bytes next = scan.from();
        while (next != null && hasRoom()) next = walk(next);
        try {
            if (!voidRows.isEmpty()) store.write(voidRows);
        } catch (WriteRefusedException ignored) {
            // They stay void, and a later scan deletes them.
        }
        return new Inquiry.Step(positions, next);
    }

    private boolean hasRoom() {
        return work < MAX_WORK && resultBytes < MAX_RESULT_BYTES && positions.size() < scan.maxResults();
    }

    /** Gives the row to go on from, or null at the end. */
    private @Nullable Bytes walk(Bytes from) {
        Bytes prefix = search.prefix();
        Bytes end = search.end();
        work += WORK_PER_SEEK;
        try (Cursor rows = store.scan(Bytes.min(prefix.concat(from), end), end, false)) {
            while (rows.next()) {
                Bytes row = rows.key().from(prefix.length());
                if (!hasRoom()) return row;
                work += WORK_PER_ROW + row.length();
                ValueId id = requireNonNull(site.idOf(search.storedKeyOf(row)));
                if (!isAskedFor(id) || !matches(row) || !isTrue(id, rows)) continue;
                Bytes position = search.positionOf(row);
                positions.add(position);
                resultBytes += position.length();
                if (search.subject() == Search.Subject.BUCKETS) return search.after(position);
            }
        }
        return null;
    }

    private boolean isAskedFor(ValueId id) {
        Slice slice = scan.slice();
        return scan.partitions().get(id.partition())
                && (slice == null
                        || slice.holds(
                                ShardKeys.parentOf(id.key(), id.props()),
                                site.cluster().state().ring()));
    }

    private boolean matches(Bytes row) {
        TermFilter filter = search.filter();
        if (filter == null) return true;
        Bytes term = Terms.unescape(row);
        work += filter.costOf(term);
        return filter.accepts(term);
    }

    /** Whether the row at the cursor tells the truth about the value as it now is. */
    private boolean isTrue(ValueId id, Cursor row) {
        boolean isTerm = search.subject() == Search.Subject.TERMS;
        KeyRow keyRow = keyRowOf(id, row, isTerm);
        if (keyRow == null || (isTerm && !keyRow.stamp().equals(row.value()))) {
            voidRows.deleteRow(row.key());
            return false;
        }
        if (!keyRow.isDisputed() || id.props().siblingRule() != SiblingRule.LAST_WRITE_WINS) return true;
        LocalValue value = values.openUndamaged(id);
        work += value.summary().tally().bytes();
        Footprint shown = Footprint.ofLastWrite(value, store);
        return isTerm ? shown.terms().contains(row.key()) : shown.isLive();
    }

    /** Null if the value is gone or no longer live. */
    private @Nullable KeyRow keyRowOf(ValueId id, Cursor row, boolean isTerm) {
        if (store.hash(id.partition(), id.key()) == 0) return null;
        Bytes stored = isTerm ? store.row(Layout.keyRow(id)) : row.value();
        return stored == null ? null : KeyRow.decode(stored);
    }
}
