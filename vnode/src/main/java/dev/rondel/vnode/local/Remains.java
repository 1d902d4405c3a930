package dev.rondel.vnode.local;

import dev.rondel.config.Placement;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Entry;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Content;
import java.util.ArrayList;
import java.util.List;

/**
 * The keys that may have something to reap: a tombstone, or drops that wait for their dots. Only a write that leaves
 * such a thing adds a row here, and a row that has been overtaken goes when it is next read.
 */
public final class Remains {
    private static final long HOLD_MILLIS = 600_000;
    private static final Area AREA = new Area(Bytes.utf8("r"));

    /** A key, and when its remains were stored by this node's clock. */
    public record Listed(Bytes key, long sinceMicros) {}

    private final Site site;

    /** Spares an idle node from scanning over the rows that it has deleted. */
    private boolean mayHaveAny = true;

    private long heldUntil = Long.MIN_VALUE;

    Remains(Site site) {
        this.site = site;
    }

    /** Stops all reaping in the cluster for the next ten minutes, as values are coming in from outside it. */
    public void hold() {
        heldUntil = site.loop().nowMillis() + HOLD_MILLIS;
    }

    public boolean isHeld() {
        return site.loop().nowMillis() < heldUntil;
    }

    /** Whether the value is absent, has no rows left, or is an object whose siblings are all deleted. */
    public static boolean holdsNothing(Summary summary, RowSource rows) {
        if (summary.tally().children() != 1) return summary.tally().children() == 0;
        List<Entry> siblings = DotKernel.siblingsIn(rows);
        for (Entry sibling : siblings) if (!Content.decode(sibling.payload()).deleted()) return false;
        return !siblings.isEmpty();
    }

    /** The shards of a hashed value are left alone: a reader of one may need the context of another at any later time. */
    public static boolean areEverReaped(ValueId id) {
        return id.props().placement() != Placement.HASHED;
    }

    void note(LocalValue old, Summary summary, RowSource rows, Batch batch) {
        boolean hasFirstDrop = summary.deferredDrops() > 0 && old.summary().deferredDrops() == 0;
        boolean isTombstone = old.id().props().dataType() == null
                ? holdsNothing(summary, rows)
                : summary.tally().children() == 0;
        boolean isNew = isTombstone
                && (summary.hash() == 0 || summary.hash() != old.summary().hash());
        if (!(hasFirstDrop || isNew) || !areEverReaped(old.id())) return;
        AREA.into(batch)
                .putRow(
                        old.id().key(),
                        new Encoder(Long.BYTES)
                                .fixed64(site.loop().wallMicros())
                                .toBytes());
        mayHaveAny = true;
    }

    /** Up to this many, from a key on. */
    public List<Listed> read(Bytes from, int limit) {
        List<Listed> listed = new ArrayList<>();
        if (!mayHaveAny) return listed;
        try (Cursor cursor = AREA.scanFrom(site.store(), from)) {
            while (listed.size() < limit && cursor.next())
                listed.add(new Listed(cursor.key(), new Decoder(cursor.value()).fixed64()));
        }
        mayHaveAny = !listed.isEmpty() || !from.isEmpty();
        return listed;
    }

    public void strike(Batch batch, Bytes key) {
        AREA.into(batch).deleteRow(key);
    }
}
