package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.storage.Batch;
import dev.rondel.storage.Store;
import java.util.ArrayList;
import java.util.List;

/** Changes to rows, with the changes to memory that must follow only if the store takes them. */
final class Edit {
    private final Batch batch = new Batch();
    private final List<Runnable> consequences = new ArrayList<>();
    private final List<Runnable> reactions = new ArrayList<>();

    void put(Table table, Bytes key, Bytes value) {
        batch.putRow(table.row(key), value);
    }

    /** Only for a key that has no row. */
    void putNew(Table table, Bytes key, Bytes value) {
        batch.putNewRow(table.row(key), value);
    }

    void delete(Table table, Bytes key) {
        batch.deleteRow(table.row(key));
    }

    void deleteRange(Table table, Bytes from, Bytes to) {
        batch.deleteRows(table.row(from), table.row(to));
    }

    void then(Runnable consequence) {
        consequences.add(consequence);
    }

    /** Work that may make edits of its own, and so must find memory in step with the rows. */
    void afterwards(Runnable reaction) {
        reactions.add(reaction);
    }

    boolean isEmpty() {
        return batch.isEmpty();
    }

    void applyTo(Store store) {
        if (!isEmpty()) store.write(batch);
        consequences.forEach(Runnable::run);
        reactions.forEach(Runnable::run);
    }
}
