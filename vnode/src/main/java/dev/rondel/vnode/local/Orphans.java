package dev.rondel.vnode.local;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.storage.Batch;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.WriteRefusedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the rows of values that the store dropped as damaged, as it knows nothing of whose rows are whose. A pass
 * follows any damage, and each start too, since a crash may have cut one short.
 */
public final class Orphans {
    private static final Logger LOG = LoggerFactory.getLogger(Orphans.class);
    private static final int VALUES_PER_STEP = 64;

    private final Site site;
    private final Values values;
    private long damageCount = -1;

    /** Where in {@link Area#VALUES} the pass goes on; null between passes. */
    private @Nullable Bytes position;

    public Orphans(Site site, Values values) {
        this.site = site;
        this.values = values;
    }

    public void tick() {
        if (damageCount != site.store().damageCount()) {
            damageCount = site.store().damageCount();
            position = Bytes.EMPTY;
        }
        try {
            for (int i = 0; i < VALUES_PER_STEP && position != null; i++) position = checkNext(position);
        } catch (DamagedException | WriteRefusedException problem) {
            LOG.debug("Cannot clear orphan rows yet", problem);
        }
    }

    /** Gives the position after the value that it checked. */
    private @Nullable Bytes checkNext(Bytes from) {
        Bytes key;
        try (Cursor rows = Area.VALUES.scanFrom(site.store(), from)) {
            if (!rows.next()) return null;
            key = new Decoder(rows.key()).bytes();
        }
        Area area = Area.of(key);
        ValueId id = site.idOf(key);
        if (id != null && values.open(id).isEmbedded()) {
            Batch batch = new Batch();
            area.clear(batch);
            site.store().write(batch);
        }
        return area.prefix().prefixEnd().from(Area.VALUES.prefix().length());
    }
}
