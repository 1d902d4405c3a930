package dev.rondel.vnode.query;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.storage.Batch;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the rows of {@link Layout} again from the values. A store that finds its rows damaged drops them all and keeps
 * its objects, so a row of this class's own, which goes with the others, tells whether they are whole.
 */
final class Rebuild {
    private static final Logger LOG = LoggerFactory.getLogger(Rebuild.class);
    private static final Bytes BEGUN = Bytes.EMPTY;
    /** Also the version of the layout. */
    private static final Bytes WHOLE = Bytes.EMPTY.append(1);

    private static final int VALUES_PER_STEP = 256;
    private static final long BYTES_PER_STEP = 1 << 20;

    private final Site site;
    private final Values values;
    private final Indexer indexer;
    private final Deque<Bytes> keys = new ArrayDeque<>();
    private int nextPartition;
    private boolean isRunning;

    /** A store that starts with damage replays what rows it can, and this class's own may be among them. */
    private boolean isSuspect;

    Rebuild(Site site, Values values, Indexer indexer) {
        this.site = site;
        this.values = values;
        this.indexer = indexer;
        isSuspect = site.store().damageCount() > 0;
    }

    boolean isWhole() {
        return !isSuspect && WHOLE.equals(site.store().row(Layout.STATE));
    }

    void startIfNeeded() {
        if (isRunning) return;
        attempt(() -> {
            if (isWhole()) return;
            keys.clear();
            nextPartition = 0;
            mark(BEGUN);
            isSuspect = false;
            step();
        });
    }

    private void step() {
        while (keys.isEmpty() && nextPartition < site.cluster().state().ring().size())
            site.store().forEachObject(nextPartition++, (key, hash) -> keys.add(key));
        if (keys.isEmpty()) {
            if (site.store().row(Layout.STATE) != null) mark(WHOLE);
            return;
        }
        Batch batch = new Batch();
        long bytes = 0;
        for (int i = 0; i < VALUES_PER_STEP && bytes < BYTES_PER_STEP && !keys.isEmpty(); i++) {
            ValueId id = site.idOf(keys.pop());
            if (id == null) continue;
            LocalValue value = values.open(id);
            if (value.isEmbedded()) bytes += value.summary().tally().bytes();
            indexer.rewrite(value, batch);
        }
        site.store().write(batch);
        isRunning = true;
        site.store().whenDurable(isDurable -> {
            isRunning = false;
            if (isDurable) attempt(this::step);
        });
    }

    private void mark(Bytes state) {
        Batch batch = new Batch();
        batch.putRow(Layout.STATE, state);
        site.store().write(batch);
    }

    private static void attempt(Runnable work) {
        try {
            work.run();
        } catch (DamagedException | WriteRefusedException problem) {
            LOG.warn("Cannot rebuild the indexes yet: {}", problem.getMessage());
        }
    }
}
