package dev.rondel.vnode.local;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Logbook;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Counts;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The cluster's logbook, kept in the store. */
public final class StoredLogbook implements Logbook {
    private final Note note;
    private final Counts counts;

    public StoredLogbook(Site site) {
        note = new Note(site.store(), "logbook");
        counts = site.counts();
    }

    @Override
    public @Nullable Bytes read() {
        return note.read();
    }

    @Override
    public void write(Bytes page, Consumer<Boolean> whenSettled) {
        note.write(page, new Batch(), whenSettled);
    }

    @Override
    public long activity() {
        return counts.total(Counts.Event.VNODE_PUTS) + counts.total(Counts.Event.REAP_ROUNDS);
    }
}
