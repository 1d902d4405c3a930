package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The locations of keys that were lately looked up, ahead of the tables that list them. A table costs several times as
 * much to read or to change, so it learns of a key's moves only when the key is displaced from here.
 */
final class HotKeys {
    // A value is a location, and then whether the table has yet to learn of it.
    private static final int HAS_MOVED = Location.BYTES;
    private static final int VALUE_BYTES = HAS_MOVED + 1;

    private final Slots slots = new Slots(1 << 16, 128);
    private final Consumer<Hint> writeBack;

    HotKeys(Consumer<Hint> writeBack) {
        this.writeBack = writeBack;
    }

    @Nullable
    Location get(int space, Bytes key) {
        int slot = slots.find(space, key);
        return slot == Slots.NONE ? null : locationIn(slot);
    }

    /** Takes in a key that is not here, with the location that its table has. A long key is left out. */
    void add(int space, Bytes key, Location location) {
        if (!slots.fits(key, VALUE_BYTES)) return;
        int slot = slots.slotFor(key);
        if (slots.isTaken(slot) && slots.bytes.get(slots.valueStart(slot) + HAS_MOVED) != 0)
            writeBack.accept(new Hint(slots.spaceIn(slot), slots.keyIn(slot).compact(), locationIn(slot)));
        slots.setKey(slot, space, key);
        set(slot, location, false);
    }

    /** If the key is here, moves it or, given no location, forgets it. Gives the location that it had. */
    @Nullable
    Location replace(int space, Bytes key, @Nullable Location location) {
        int slot = slots.find(space, key);
        if (slot == Slots.NONE) return null;
        Location replaced = locationIn(slot);
        if (location == null) slots.free(slot);
        else set(slot, location, true);
        return replaced;
    }

    private void set(int slot, Location location, boolean hasMoved) {
        int start = slots.valueStart(slot);
        location.write(slots.bytes, start);
        slots.bytes.put(start + HAS_MOVED, (byte) (hasMoved ? 1 : 0));
    }

    private Location locationIn(int slot) {
        return Location.read(slots.bytes, slots.valueStart(slot));
    }
}
