package dev.rondel.crdt.rows;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Rows read where {@link RowSource#pack} wrote them, so that changing a few does not take the rest apart. */
public final class PackedRows implements RowSource {
    private final Bytes packed;

    /** Where each row starts, and after those where the last ends. */
    private final int[] starts;

    private final int count;

    /** Throws {@link MalformedException} unless the rows are whole and in order. */
    public PackedRows(Bytes packed) {
        this.packed = packed;
        int[] found = new int[4];
        int rows = 0;
        Bytes previous = Bytes.EMPTY;
        for (Decoder in = new Decoder(packed); in.hasMore(); ) {
            Bytes key = in.bytes();
            if (rows > 0 && key.compareTo(previous) <= 0)
                throw new MalformedException("a value's rows are out of order");
            previous = key;
            in.skipBytes();
            if (++rows == found.length) found = Arrays.copyOf(found, 4 * rows);
            found[rows] = in.position();
        }
        starts = found;
        count = rows;
    }

    @Override
    public boolean isInMemory() {
        return true;
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        int index = firstNotBelow(key);
        if (index == count) return null;
        Decoder in = at(index);
        return in.bytes().equals(key) ? in.bytes() : null;
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        return new Cursor() {
            private int low = firstNotBelow(from);
            private int high = firstNotBelow(to);
            private Bytes key = Bytes.EMPTY;
            private Bytes value = Bytes.EMPTY;

            @Override
            public boolean next() {
                if (low >= high) return false;
                Decoder in = at(reverse ? --high : low++);
                key = in.bytes();
                value = in.bytes();
                return true;
            }

            @Override
            public Bytes key() {
                return key;
            }

            @Override
            public Bytes value() {
                return value;
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public void pack(Bytes from, Bytes to, Encoder out) {
        int low = firstNotBelow(from);
        out.raw(packed.slice(starts[low], starts[Math.max(low, firstNotBelow(to))]));
    }

    private Decoder at(int index) {
        return new Decoder(packed.from(starts[index]));
    }

    private int firstNotBelow(Bytes key) {
        int low = 0;
        int high = count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (at(middle).bytes().compareTo(key) < 0) low = middle + 1;
            else high = middle;
        }
        return low;
    }
}
