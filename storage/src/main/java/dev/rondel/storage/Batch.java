package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RowSink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Changes to objects and rows that a {@link Store} applies in order and atomically. */
public final class Batch implements RowSink {
    /** One step of a batch. */
    public sealed interface Change {}

    /**
     * Stores an object.
     *
     * @param hash any number but 0, kept in the key directory
     * @param ownsRows whether the object is only right together with rows, and so must go if rows are lost
     */
    public record Put(int space, Bytes key, Bytes value, long hash, boolean ownsRows) implements Change {}

    public record Remove(int space, Bytes key) implements Change {}

    /**
     * Stores a row.
     *
     * @param isNew whether the writer knows that there is none under the key, so that deleting it soon can undo the put
     */
    public record PutRow(Bytes key, Bytes value, boolean isNew) implements Change {
        public PutRow(Bytes key, Bytes value) {
            this(key, value, false);
        }
    }

    public record DeleteRow(Bytes key) implements Change {}

    public record DeleteRows(Bytes from, Bytes to) implements Change {
        boolean covers(Bytes key) {
            return from.compareTo(key) <= 0 && key.compareTo(to) < 0;
        }
    }

    private final List<Change> changes = new ArrayList<>();

    public void put(int space, Bytes key, Bytes value, long hash, boolean ownsRows) {
        changes.add(new Put(space, key, value, hash, ownsRows));
    }

    public void remove(int space, Bytes key) {
        changes.add(new Remove(space, key));
    }

    @Override
    public void putRow(Bytes key, Bytes value) {
        changes.add(new PutRow(key, value));
    }

    /** As {@link #putRow}, for a key that has no row now. */
    public void putNewRow(Bytes key, Bytes value) {
        changes.add(new PutRow(key, value, true));
    }

    @Override
    public void deleteRow(Bytes key) {
        changes.add(new DeleteRow(key));
    }

    @Override
    public void deleteRows(Bytes from, Bytes to) {
        changes.add(new DeleteRows(from, to));
    }

    public boolean isEmpty() {
        return changes.isEmpty();
    }

    /** The changes so far, which later ones do not affect. */
    List<Change> snapshot() {
        return List.copyOf(changes);
    }

    public List<Change> changes() {
        return Collections.unmodifiableList(changes);
    }
}
