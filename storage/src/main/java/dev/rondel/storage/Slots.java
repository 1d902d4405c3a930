package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The table of a cache: short keys and values in one flat array, which gives the collector nothing to trace. A key has a
 * few slots that it may lie in. The bytes that it hands out are good only until their slot changes.
 */
final class Slots {
    static final int NONE = -1;

    private static final int SLOTS_FOR_A_KEY = 4;

    // Where the fields of a slot start. The value follows the key.
    private static final int SPACE = 0;
    private static final int KEY_LENGTH = 2;
    private static final int VALUE_LENGTH = 3;
    private static final int KEY = 4;

    final ByteBuffer bytes;
    private final int slotBytes;

    /** Some bits of the hash of each slot's key, or 0 if it is empty, so that a miss seldom has to read a slot. */
    private final byte[] tags;

    private int displacements;

    /**
     * @param count a power of two
     * @param slotBytes at most 256
     */
    Slots(int count, int slotBytes) {
        this.slotBytes = slotBytes;
        bytes = ByteBuffer.allocate(count * slotBytes);
        tags = new byte[count];
    }

    boolean fits(Bytes key, int valueBytes) {
        return (long) key.length() + valueBytes <= slotBytes - KEY;
    }

    int find(int space, Bytes key) {
        long hash = key.hash64();
        for (int slot = firstSlot(hash); slot < firstSlot(hash) + SLOTS_FOR_A_KEY; slot++) {
            if (tags[slot] == tag(hash) && spaceIn(slot) == space && keyIn(slot).equals(key)) return slot;
        }
        return NONE;
    }

    /** For a key that is not here: an empty slot if it has one, or else one whose key is to be displaced. */
    int slotFor(Bytes key) {
        int first = firstSlot(key.hash64());
        for (int slot = first; slot < first + SLOTS_FOR_A_KEY; slot++) if (!isTaken(slot)) return slot;
        return first + Math.floorMod(displacements++, SLOTS_FOR_A_KEY);
    }

    void setKey(int slot, int space, Bytes key) {
        tags[slot] = tag(key.hash64());
        bytes.putShort(slot * slotBytes + SPACE, (short) space).put(slot * slotBytes + KEY_LENGTH, (byte) key.length());
        key.copyTo(bytes.array(), slot * slotBytes + KEY);
    }

    void setValue(int slot, Bytes value) {
        bytes.put(slot * slotBytes + VALUE_LENGTH, (byte) value.length());
        value.copyTo(bytes.array(), valueStart(slot));
    }

    boolean isTaken(int slot) {
        return tags[slot] != 0;
    }

    int spaceIn(int slot) {
        return bytes.getShort(slot * slotBytes + SPACE);
    }

    Bytes keyIn(int slot) {
        return Bytes.wrap(bytes.array(), slot * slotBytes + KEY, length(slot, KEY_LENGTH));
    }

    Bytes valueIn(int slot) {
        return Bytes.wrap(bytes.array(), valueStart(slot), length(slot, VALUE_LENGTH));
    }

    /** Where in {@link #bytes} the value lies, for one of a fixed size that is read and changed in place. */
    int valueStart(int slot) {
        return slot * slotBytes + KEY + length(slot, KEY_LENGTH);
    }

    void free(int slot) {
        tags[slot] = 0;
    }

    void freeAll() {
        Arrays.fill(tags, (byte) 0);
    }

    private int length(int slot, int field) {
        return Byte.toUnsignedInt(bytes.get(slot * slotBytes + field));
    }

    private int firstSlot(long hash) {
        return (int) hash & (tags.length - SLOTS_FOR_A_KEY);
    }

    private static byte tag(long hash) {
        return (byte) (hash >>> 16 | 1);
    }
}
