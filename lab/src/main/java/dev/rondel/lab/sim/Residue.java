package dev.rondel.lab.sim;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Remains;
import dev.rondel.vnode.local.ValueId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks for what a healed, idle node should no longer hold. */
final class Residue {
    private static final Bytes STAGING = Bytes.utf8("s");
    private static final Bytes HINTS = Bytes.utf8("h");
    private static final Bytes VALUES = Bytes.utf8("v");
    private static final Bytes WITH_PARCELS = Bytes.utf8("x");
    private static final Bytes REMAINS = Bytes.utf8("r");
    private static final int LOG = 2;

    private Residue() {}

    static boolean isStaging(SimNode node) {
        return !node.disk().rows(STAGING).isEmpty();
    }

    /** The first thing found, in words, or null if there is nothing. */
    static @Nullable String at(SimNode node, List<Key> keys) {
        if (!node.disk().rows(HINTS).isEmpty())
            return node + " holds hints: " + node.data().transfers();
        if (!node.disk().rows(WITH_PARCELS).isEmpty()) return node + " holds parts of a spanning update";
        if (isStaging(node)) return node + " holds staging rows";
        if (node.disk().openSnapshots() > 0) return node + " holds a snapshot open";
        boolean isReaping = node.data().site().settings().deleteDelay() != null;
        for (Key key : keys) {
            if (node.holds(key) && !node.data().site().isKeeper(node.idOf(key))) return node + " holds a stray " + key;
            if (!isReaping || !node.holds(key) || !Remains.areEverReaped(node.idOf(key))) continue;
            LocalValue value = node.data().values().open(node.idOf(key));
            if (Remains.holdsNothing(value.summary(), value.kernel().rows()))
                return node + " holds the tombstone of " + key;
            if (value.summary().deferredDrops() > 0) return node + " holds deferred drops of " + key;
        }
        if (isReaping && !node.disk().rows(REMAINS).isEmpty()) return node + " lists keys to reap";
        Map<Bytes, Integer> generations = new HashMap<>();
        for (RawRow row : node.disk().rows(VALUES)) {
            Decoder in = new Decoder(row.key().from(VALUES.length()));
            ValueId id = requireNonNull(node.data().site().idOf(in.bytes()));
            int area = in.u8();
            boolean isSecond = area != LOG && generations.computeIfAbsent(id.key(), _ -> area) != area;
            if (isSecond || node.data().values().open(id).isEmbedded())
                return node + " holds orphan rows of " + id.key();
        }
        return null;
    }
}
