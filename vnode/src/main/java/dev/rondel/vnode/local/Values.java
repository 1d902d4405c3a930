package dev.rondel.vnode.local;

import dev.rondel.config.DataType;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Merge;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.Overlay;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.storage.Batch;
import dev.rondel.storage.ClosedRowsException;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.Store;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.Counts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's values: how each is laid out in the store, and the one place where any of them is written. */
public final class Values {
    private static final Logger LOG = LoggerFactory.getLogger(Values.class);

    /** Past this, rewriting the whole record costs more than writing single rows. */
    private static final int MAX_EMBEDDED_BYTES = 2 << 10;

    private static final int HEADER_BYTES = 192;

    /** Sees the rows of each value as it is about to be stored, and may add changes of its own to the batch. */
    @FunctionalInterface
    public interface Companion {
        void accompany(ValueId id, RowSource rows, Batch batch);
    }

    /** Keeps rows that are derived from values, by adding to the batch of each change. The store is still as it was. */
    public interface Follower {
        void storing(LocalValue old, Summary summary, RowSource rows, Batch batch);

        void removing(ValueId id, Batch batch);
    }

    private final List<Follower> followers = new ArrayList<>();
    private final List<Companion> companions = new ArrayList<>();
    private final Site site;
    private final Store store;
    private final HashTrees trees;
    private final Remains remains;
    private final Authors authors;

    /** The values under a state merge. Their logs are not trimmed, as the merge ends by replaying them. */
    private final Map<Bytes, Staging> staging = new HashMap<>();

    public Values(Site site, HashTrees trees) {
        this.site = site;
        this.store = site.store();
        this.trees = trees;
        remains = new Remains(site);
        authors = new Authors(site.fence().process());
    }

    public Remains remains() {
        return remains;
    }

    public Authors authors() {
        return authors;
    }

    public void follow(Follower follower) {
        followers.add(follower);
    }

    public void onStore(Companion companion) {
        companions.add(companion);
    }

    /** A value that turns out damaged is discarded, and opens as absent. */
    public LocalValue open(ValueId id) {
        try {
            return openUndamaged(id);
        } catch (DamagedException damage) {
            discard(id, damage);
            return new LocalValue(id, null, store);
        }
    }

    /** Throws {@link DamagedException} where {@link #open} would pass a damaged value off as absent. */
    public LocalValue openUndamaged(ValueId id) {
        return new LocalValue(id, store.get(id.partition(), id.key()), store);
    }

    /** Stores the working copy, to which the delta has been applied, in one record with whatever the batch holds. */
    public void commit(LocalValue value, Bytes delta, Batch batch) {
        write(value, value.kernel(), delta, outgrows(value.id(), value.kernel()), batch);
    }

    /** Merges another replica's rows into an embedded value. */
    public void merge(LocalValue value, Copy other) {
        DotKernel joined = Merge.of(value.kernel(), other.open());
        write(value, joined, null, outgrows(value.id(), joined), new Batch());
    }

    /** Whether a value in this state is to be stored by reference. Once it is, it stays so while it has rows. */
    public boolean outgrows(ValueId id, DotKernel state) {
        DataType type = id.props().dataType();
        if (type == null || type == DataType.COUNTER) return false;
        return switch (id.props().composition()) {
            case EMBEDDED -> false;
            case REFERENCE -> true;
            // A fallback needs the log: only as deltas can its few rows join a large value cheaply.
            case AUTO -> state.summary().tally().bytes() > MAX_EMBEDDED_BYTES || !site.isKeeper(id);
        };
    }

    private void write(LocalValue value, DotKernel state, @Nullable Bytes delta, boolean byReference, Batch batch) {
        ValueId id = value.id();
        Summary summary = state.summary();
        Header.Reference reference = value.header().reference();
        if (reference == null && byReference) {
            // Rows can be left over from a value that the store dropped as damaged.
            Area.of(id.key()).clear(batch);
            staging.remove(id.key());
            reference = new Header.Reference(0, 0, 0);
        }
        if (reference != null) {
            state.rows().writeTo(Area.rowsOf(id.key(), reference.generation()).into(batch));
            if (delta != null) reference = DeltaLog.append(batch, id.key(), reference, delta);
            if (!staging.containsKey(id.key()))
                reference = DeltaLog.trim(batch, id.key(), reference, summary, site.isKeeper(id));
        }
        store(value, new Header(value.actor(), summary, reference), state.rows(), batch);
    }

    /** The rows go into the record only if the header has no reference. */
    void store(LocalValue old, Header header, RowSource rows, Batch batch) {
        ValueId id = old.id();
        boolean embedded = header.reference() == null;
        Encoder record = new Encoder(
                HEADER_BYTES + (embedded ? (int) header.summary().tally().bytes() : 0));
        header.encode(record);
        if (embedded) rows.pack(Bytes.EMPTY, Overlay.END, record);
        // The store takes 0 to mean absent, and a value that a merge has yet to fill has no updates.
        long hash = header.summary().hash() | 1;
        long oldHash = store.hash(id.partition(), id.key());
        for (Companion companion : companions) companion.accompany(id, rows, batch);
        remains.note(old, header.summary(), rows, batch);
        for (Follower follower : followers) follower.storing(old, header.summary(), rows, batch);
        batch.put(id.partition(), id.key(), record.toBytes(), hash, !embedded);
        store.write(batch);
        trees.changed(id, oldHash, hash);
    }

    /** Moves a value's few rows back into its record, and drops its log. */
    public void embed(LocalValue value) {
        Batch batch = new Batch();
        staging.remove(value.id().key());
        Area.of(value.id().key()).clear(batch);
        store(value, new Header(value.actor(), value.summary(), null), value.rowsIn(store), batch);
    }

    /** Drops the log of a value stored by reference, so that replicas catch up from its state alone. */
    public void forgetLog(LocalValue value) {
        Batch batch = new Batch();
        Header.Reference old = value.reference();
        staging.remove(value.id().key());
        Area.logOf(value.id().key()).clear(batch);
        Header.Reference emptied = new Header.Reference(old.generation(), old.logEnd(), old.logEnd());
        store(value, new Header(value.actor(), value.summary(), emptied), value.rowsIn(store), batch);
    }

    public void forgetDeferredDrops(LocalValue value, Batch batch) {
        value.kernel().forgetDeferredDrops();
        write(value, value.kernel(), null, false, batch);
    }

    /** Starts a state merge, first moving the value's rows out of its record if they are still there. */
    public Staging stage(ValueId id, CausalContext theirContext) {
        LocalValue value = open(id);
        if (value.isEmbedded()) write(value, value.kernel(), null, true, new Batch());
        Staging started = new Staging(this, store, open(id), theirContext);
        staging.put(id.key(), started);
        return started;
    }

    boolean isUnderWay(Staging merge) {
        return merge.equals(staging.get(merge.id().key()));
    }

    void ended(Staging merge) {
        staging.remove(merge.id().key(), merge);
    }

    /** Removes the rows of state merges that a crash cut short. */
    public void clearAbandonedStaging() {
        List<Bytes> keys = new ArrayList<>();
        try (Cursor cursor = Area.STAGING.scanFrom(store, Bytes.EMPTY)) {
            while (cursor.next()) keys.add(cursor.key());
        }
        for (Bytes key : keys) {
            ValueId id = site.idOf(key);
            if (id != null) clearStaging(id);
        }
    }

    void clearStaging(ValueId id) {
        // A later merge has taken over the rows.
        if (staging.containsKey(id.key())) return;
        Header.Reference reference = open(id).header().reference();
        Batch batch = new Batch();
        (reference == null ? Area.of(id.key()) : Area.rowsOf(id.key(), reference.otherGeneration())).clear(batch);
        Area.STAGING.into(batch).deleteRow(id.key());
        try {
            store.write(batch);
        } catch (WriteRefusedException refusal) {
            LOG.warn("Left the staged rows of {} for the next start: {}", id, refusal.getMessage());
        }
    }

    /** Forgets the value whole, its context included, so that no part of it can pass for the whole. */
    public void remove(ValueId id, Batch batch) {
        long oldHash = store.hash(id.partition(), id.key());
        staging.remove(id.key());
        for (Follower follower : followers) follower.removing(id, batch);
        batch.remove(id.partition(), id.key());
        if (id.props().dataType() != null) Area.of(id.key()).clear(batch);
        store.write(batch);
        trees.changed(id, oldHash, 0);
    }

    public void discard(ValueId id, RuntimeException damage) {
        // The key may have been written again since the reader's snapshot went.
        if (damage instanceof ClosedRowsException) return;
        LOG.error("Discarding the local copy of {}, to be repaired from other replicas: {}", id, damage.getMessage());
        site.counts().add(Counts.Event.DAMAGED_VALUES);
        try {
            remove(id, new Batch());
        } catch (WriteRefusedException refusal) {
            LOG.error("Could not discard {}: {}", id, refusal.getMessage());
        }
    }
}
