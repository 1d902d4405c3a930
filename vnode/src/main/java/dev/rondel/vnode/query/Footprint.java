package dev.rondel.vnode.query;

import dev.rondel.config.DataType;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Entry;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Content.Pair;
import dev.rondel.vnode.StoredObject.Sibling;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * All that queries can tell of a value.
 *
 * @param terms the rows of its index terms
 * @param isDisputed whether its last sibling alone would leave another footprint, which is the one that counts while
 *     the bucket shows only the last write
 */
record Footprint(boolean isLive, Set<Bytes> terms, boolean isDisputed) {
    static final Footprint NONE = new Footprint(false, Set.of(), false);

    private static final Footprint NAME_ONLY = new Footprint(true, Set.of(), false);

    static Footprint of(LocalValue value, RowSource store) {
        return of(value.id(), value.summary(), () -> value.rowsIn(store));
    }

    static Footprint of(ValueId id, Summary summary, Supplier<RowSource> rows) {
        long kinds = summary.tally().children();
        if (kinds == 0) return NONE;
        DataType type = id.props().dataType();
        if (type == DataType.COUNTER || type == DataType.HLL) return NAME_ONLY;
        // The summary cannot tell: it counts an emptied set or map, and the notes in a shard.
        if (type != null) return DotKernel.childrenIn(rows.get(), type.kind()) > 0 ? NAME_ONLY : NONE;
        List<Sibling> siblings = siblings(rows.get());
        Footprint all = ofSiblings(id, kinds, siblings);
        if (siblings.size() < 2 || all.equals(ofLast(id, kinds, siblings))) return all;
        return new Footprint(all.isLive, all.terms, true);
    }

    /** For a value that is disputed. */
    static Footprint ofLastWrite(LocalValue value, RowSource store) {
        List<Sibling> siblings = siblings(value.rowsIn(store));
        return ofLast(value.id(), value.summary().tally().children(), siblings);
    }

    private static Footprint ofLast(ValueId id, long kinds, List<Sibling> siblings) {
        return ofSiblings(
                id, kinds, siblings.stream().max(Sibling.OLDEST_FIRST).stream().toList());
    }

    private static Footprint ofSiblings(ValueId id, long kinds, List<Sibling> siblings) {
        // A legacy counter lives beside the siblings.
        boolean isLive = kinds > (siblings.isEmpty() ? 0 : 1);
        Set<Bytes> terms = new TreeSet<>();
        for (Sibling sibling : siblings) {
            if (sibling.content().deleted()) continue;
            isLive = true;
            for (Pair term : sibling.content().indexes()) terms.add(Layout.termRow(id, term));
        }
        return terms.isEmpty() ? (isLive ? NAME_ONLY : NONE) : new Footprint(isLive, terms, false);
    }

    private static List<Sibling> siblings(RowSource rows) {
        List<Sibling> siblings = new ArrayList<>(1);
        for (Entry entry : DotKernel.siblingsIn(rows))
            siblings.add(new Sibling(entry.dot(), Content.decode(entry.payload())));
        return siblings;
    }
}
