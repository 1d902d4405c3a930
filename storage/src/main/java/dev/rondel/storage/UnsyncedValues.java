package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The objects that the log's files may not hold yet, by their rising addresses. */
final class UnsyncedValues {
    private static final int LEAST_CAPACITY = 256;

    private long[] addresses = new long[LEAST_CAPACITY];
    private @Nullable Bytes[] values = new Bytes[LEAST_CAPACITY];
    private int start;
    private int end;

    void add(long address, Bytes value) {
        if (end == addresses.length) makeRoom();
        addresses[end] = address;
        values[end++] = value;
    }

    @Nullable
    Bytes get(long address) {
        int index = Arrays.binarySearch(addresses, start, end, address);
        return index < 0 ? null : values[index];
    }

    void dropBefore(long address) {
        while (start < end && addresses[start] < address) values[start++] = null;
    }

    private void makeRoom() {
        int count = end - start;
        int capacity = Math.max(LEAST_CAPACITY, 2 * count);
        addresses = Arrays.copyOfRange(addresses, start, start + capacity);
        values = Arrays.copyOfRange(values, start, start + capacity);
        start = 0;
        end = count;
    }
}
