package dev.rondel.crdt.rows;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Rows read where {@link RowSource#pack} wrote them, so that changing a few does not take the rest apart. */
public final class PackedRows implements RowSource {
    private static final int MARKS_PER_ROW = 3;
    private static final int FIRST_ROWS = 2;
    private static final int USUAL_MOST_ROWS = 32;

    private final Bytes packed;

    /** For each row: where it starts, and where its key starts and ends. After those, where the last row ends. */
    private final int[] marks;

    private final int count;

    /** For rows from another node. Throws {@link MalformedException} unless they are whole and in order. */
    public static PackedRows checked(Bytes packed) {
        PackedRows rows = new PackedRows(packed);
        for (int i = 1; i < rows.count; i++) {
            if (packed.compare(rows.keyStart(i), rows.keyEnd(i), packed, rows.keyStart(i - 1), rows.keyEnd(i - 1)) <= 0)
                throw new MalformedException("a value's rows are out of order");
        }
        return rows;
    }

    /** For rows that this node packed, and so knows to be in order. */
    public PackedRows(Bytes packed) {
        this.packed = packed;
        int[] found = new int[FIRST_ROWS * MARKS_PER_ROW + 1];
        int at = 0;
        for (Decoder in = new Decoder(packed); in.hasMore(); at += MARKS_PER_ROW) {
            if (at + 1 == found.length)
                found = Arrays.copyOf(found, Math.max(2 * at, USUAL_MOST_ROWS * MARKS_PER_ROW) + 1);
            found[at + 1] = in.skipBytes();
            found[at + 2] = in.position();
            in.skipBytes();
            found[at + MARKS_PER_ROW] = in.position();
        }
        marks = found;
        count = at / MARKS_PER_ROW;
    }

    @Override
    public boolean isInMemory() {
        return true;
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        int index = firstNotBelow(key);
        return index < count && compareKey(index, key) == 0 ? valueAt(index) : null;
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
                int index = reverse ? --high : low++;
                key = packed.slice(keyStart(index), keyEnd(index));
                value = valueAt(index);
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
        out.raw(packed.slice(start(low), start(Math.max(low, firstNotBelow(to)))));
    }

    private int start(int index) {
        return marks[index * MARKS_PER_ROW];
    }

    private int keyStart(int index) {
        return marks[index * MARKS_PER_ROW + 1];
    }

    private int keyEnd(int index) {
        return marks[index * MARKS_PER_ROW + 2];
    }

    private Bytes valueAt(int index) {
        return new Decoder(packed.from(keyEnd(index))).bytes();
    }

    private int compareKey(int index, Bytes key) {
        return packed.compare(keyStart(index), keyEnd(index), key, 0, key.length());
    }

    private int firstNotBelow(Bytes key) {
        int low = 0;
        int high = count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (compareKey(middle, key) < 0) low = middle + 1;
            else high = middle;
        }
        return low;
    }
}
