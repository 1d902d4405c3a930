package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The values of the objects that the log's files may not hold yet, in the order of their addresses. */
final class Unwritten {
    private record Value(long address, Bytes bytes) {}

    private final List<Value> values = new ArrayList<>();

    void add(long address, Bytes bytes) {
        values.add(new Value(address, bytes));
    }

    @Nullable
    Bytes at(long address) {
        if (values.isEmpty() || address < values.getFirst().address) return null;
        return values.get(countBefore(address)).bytes;
    }

    void forgetBefore(long address) {
        values.subList(0, countBefore(address)).clear();
    }

    private int countBefore(long address) {
        int low = 0;
        int high = values.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (values.get(middle).address < address) low = middle + 1;
            else high = middle;
        }
        return low;
    }
}
