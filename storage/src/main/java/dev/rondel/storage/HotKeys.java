package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The locations of keys that were lately looked up, ahead of the tables that list them. A table costs several times as
 * much to read or to change, so it learns of a key's moves only when the key is displaced from here. The slots lie in
 * one flat array, which gives the collector nothing to trace.
 */
final class HotKeys {
    private static final int SLOTS = 1 << 16;
    private static final int SLOTS_FOR_A_KEY = 4;
    private static final int SLOT_BYTES = 128;
    private static final int NO_SLOT = -1;

    // Where the fields of a slot start.
    private static final int HAS_MOVED = 0;
    private static final int SPACE = 1;
    private static final int KEY_LENGTH = 3;
    private static final int LOCATION = 4;
    private static final int KEY = LOCATION + Location.BYTES;

    private final ByteBuffer slots = ByteBuffer.allocate(SLOTS * SLOT_BYTES);

    /** Some bits of the hash of each slot's key, or 0 if it is empty, so that a miss seldom has to read a slot. */
    private final byte[] tags = new byte[SLOTS];

    private final Consumer<Hint> writeBack;
    private int displacements;

    HotKeys(Consumer<Hint> writeBack) {
        this.writeBack = writeBack;
    }

    @Nullable
    Location get(int space, Bytes key) {
        int slot = find(space, key);
        return slot == NO_SLOT ? null : locationIn(slot);
    }

    /** Takes in a key that is not here, with the location that its table has. A long key is left out. */
    void add(int space, Bytes key, Location location) {
        if (key.length() > SLOT_BYTES - KEY) return;
        long hash = key.hash64();
        int slot = slotToFill(hash);
        int at = slot * SLOT_BYTES;
        if (tags[slot] != 0 && slots.get(at + HAS_MOVED) != 0)
            writeBack.accept(new Hint(slots.getShort(at + SPACE), keyIn(slot).compact(), locationIn(slot)));
        tags[slot] = tag(hash);
        slots.put(at + HAS_MOVED, (byte) 0).putShort(at + SPACE, (short) space);
        slots.put(at + KEY_LENGTH, (byte) key.length());
        location.write(slots, at + LOCATION);
        key.copyTo(slots.array(), at + KEY);
    }

    /** If the key is here, moves it or, given no location, forgets it. Gives the location that it had. */
    @Nullable
    Location replace(int space, Bytes key, @Nullable Location location) {
        int slot = find(space, key);
        if (slot == NO_SLOT) return null;
        Location replaced = locationIn(slot);
        if (location == null) tags[slot] = 0;
        else location.write(slots.put(slot * SLOT_BYTES + HAS_MOVED, (byte) 1), slot * SLOT_BYTES + LOCATION);
        return replaced;
    }

    private int slotToFill(long hash) {
        for (int slot = firstSlot(hash); slot < firstSlot(hash) + SLOTS_FOR_A_KEY; slot++)
            if (tags[slot] == 0) return slot;
        return firstSlot(hash) + Math.floorMod(displacements++, SLOTS_FOR_A_KEY);
    }

    private int find(int space, Bytes key) {
        long hash = key.hash64();
        for (int slot = firstSlot(hash); slot < firstSlot(hash) + SLOTS_FOR_A_KEY; slot++) {
            if (tags[slot] == tag(hash)
                    && slots.getShort(slot * SLOT_BYTES + SPACE) == space
                    && keyIn(slot).equals(key)) return slot;
        }
        return NO_SLOT;
    }

    private static int firstSlot(long hash) {
        return (int) hash & (SLOTS - SLOTS_FOR_A_KEY);
    }

    private static byte tag(long hash) {
        return (byte) (hash >>> 16 | 1);
    }

    /** Good only until the slot changes. */
    private Bytes keyIn(int slot) {
        return Bytes.wrap(slots.array(), slot * SLOT_BYTES + KEY, slots.get(slot * SLOT_BYTES + KEY_LENGTH));
    }

    private Location locationIn(int slot) {
        return Location.read(slots, slot * SLOT_BYTES + LOCATION);
    }
}
