package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Short rows that were lately read, as they now are. Every update of a large value reads the rows above the one that it
 * changes, and RocksDB takes many times as long to find them.
 */
final class HotRows {
    private static final int SLOTS = 1 << 15;

    /** A pass over the slots costs about as much as this many reads of RocksDB. */
    private static final int HITS_FOR_A_PASS = 256;

    private static final int SPACE = 0;

    private final Slots slots = new Slots(SLOTS, 256);
    private boolean isEmpty = true;
    private long hitsSincePass;

    /** Null if the row is not here, whether or not there is one. */
    @Nullable
    Bytes get(Bytes key) {
        int slot = slots.find(SPACE, key);
        if (slot == Slots.NONE) return null;
        hitsSincePass++;
        return slots.valueIn(slot).compact();
    }

    /** Takes in a row that is not here. */
    void add(Bytes key, Bytes value) {
        if (!slots.fits(key, value.length())) return;
        int slot = slots.slotFor(key);
        slots.setKey(slot, SPACE, key);
        slots.setValue(slot, value);
        isEmpty = false;
    }

    void follow(List<Batch.Change> record) {
        for (int i = 0; i < record.size() && !isEmpty; i++) {
            switch (record.get(i)) {
                case Batch.PutRow row -> replace(row.key(), row.value());
                case Batch.DeleteRow row -> replace(row.key(), null);
                case Batch.DeleteRows range -> forget(range);
                case Batch.Put _, Batch.Remove _ -> {}
            }
        }
    }

    private void replace(Bytes key, @Nullable Bytes value) {
        int slot = slots.find(SPACE, key);
        if (slot == Slots.NONE) return;
        if (value != null && slots.fits(key, value.length())) slots.setValue(slot, value);
        else slots.free(slot);
    }

    /** Keeps the rows outside the range only if they have lately saved more than it costs to tell which they are. */
    private void forget(Batch.DeleteRows range) {
        isEmpty = hitsSincePass < HITS_FOR_A_PASS;
        hitsSincePass = 0;
        if (isEmpty) {
            slots.freeAll();
            return;
        }
        for (int slot = 0; slot < SLOTS; slot++) {
            if (slots.isTaken(slot) && range.covers(slots.keyIn(slot))) slots.free(slot);
        }
    }
}
