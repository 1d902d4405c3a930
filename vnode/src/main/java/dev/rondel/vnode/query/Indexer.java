package dev.rondel.vnode.query;

import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.storage.Batch;
import dev.rondel.storage.DamagedException;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.util.Set;

/** Keeps the rows of {@link Layout} in step with this node's values, in the batches that write those. */
final class Indexer implements Values.Follower {
    private final Site site;
    private final Values values;

    Indexer(Site site, Values values) {
        this.site = site;
        this.values = values;
    }

    @Override
    public void storing(LocalValue old, Summary summary, RowSource rows, Batch batch) {
        Footprint before = Footprint.of(old, site.store());
        Footprint after = Footprint.of(old.id(), summary, () -> rows);
        // A value that seems new may follow one that the store dropped, and whose key row is still there.
        if (!after.equals(before) || old.summary().context().isEmpty()) change(old.id(), before, after, batch);
    }

    @Override
    public void removing(ValueId id, Batch batch) {
        change(id, termsIfReadable(id), Footprint.NONE, batch);
    }

    /** Writes all of a value's rows anew. */
    void rewrite(LocalValue value, Batch batch) {
        change(value.id(), Footprint.NONE, Footprint.of(value, site.store()), batch);
    }

    /** Terms that cannot be read are void once the key row has gone, and the first scan to meet them deletes them. */
    private Footprint termsIfReadable(ValueId id) {
        if (id.props().dataType() != null) return Footprint.NONE;
        try {
            return Footprint.of(values.openUndamaged(id), site.store());
        } catch (DamagedException | MalformedException damage) {
            return Footprint.NONE;
        }
    }

    private void change(ValueId id, Footprint before, Footprint after, Batch batch) {
        for (Bytes term : before.terms()) if (!after.terms().contains(term)) batch.deleteRow(term);
        if (!before.terms().equals(after.terms())) site.counts().add(Counts.Event.VNODE_INDEX_WRITES);
        Bytes keyRow = Layout.keyRow(id);
        if (!after.isLive()) {
            batch.deleteRow(keyRow);
            return;
        }
        Bytes stamp = after.terms().isEmpty() ? Bytes.EMPTY : putTerms(keyRow, before.terms(), after.terms(), batch);
        batch.putRow(keyRow, new KeyRow(stamp, after.isDisputed()).encode());
    }

    /** Gives the stamp that all of the terms then have. */
    private Bytes putTerms(Bytes keyRow, Set<Bytes> before, Set<Bytes> after, Batch batch) {
        boolean keepsSome = after.stream().anyMatch(before::contains);
        Bytes stored = keepsSome ? site.store().row(keyRow) : null;
        Bytes kept = stored == null ? Bytes.EMPTY : KeyRow.decode(stored).stamp();
        Bytes stamp = kept.isEmpty()
                ? new Encoder(Long.BYTES)
                        .fixed64(site.loop().random().nextLong())
                        .toBytes()
                : kept;
        for (Bytes term : after) if (kept.isEmpty() || !before.contains(term)) batch.putRow(term, stamp);
        return stamp;
    }
}
