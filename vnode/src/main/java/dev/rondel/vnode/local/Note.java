package dev.rondel.vnode.local;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.storage.Batch;
import dev.rondel.storage.DamagedException;
import dev.rondel.storage.Store;
import dev.rondel.storage.WriteRefusedException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One row in which this node notes something about its data as a whole. */
public final class Note {
    private static final Logger LOG = LoggerFactory.getLogger(Note.class);
    private static final Area NOTES = new Area(Bytes.utf8("m"));

    private final Store store;
    private final Bytes name;

    public Note(Store store, String name) {
        this.store = store;
        this.name = Bytes.utf8(name);
    }

    /** Null if there is none, or it is damaged. */
    public @Nullable Bytes read() {
        try {
            return NOTES.in(store).row(name);
        } catch (DamagedException damage) {
            LOG.warn("The note '{}' is lost: {}", name, damage.getMessage());
            return null;
        }
    }

    /** Writes it in one record with the batch, and says whether that was refused or, later, whether it is durable. */
    public void write(Bytes text, Batch batch, Consumer<Boolean> whenSettled) {
        NOTES.into(batch).putRow(name, text);
        try {
            store.write(batch);
        } catch (WriteRefusedException refusal) {
            LOG.debug("The note '{}' waits for the disk", name, refusal);
            whenSettled.accept(false);
            return;
        }
        store.whenDurable(whenSettled::accept);
    }
}
