package dev.rondel.crdt.codec;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what {@link Encoder} wrote. Any other input ends in a {@link MalformedException}. */
public final class Decoder {
    private static final int MAX_RESERVED_ITEMS = 1024;

    private final byte[] array;
    private final int start;
    private final int end;
    private int at;

    public Decoder(Bytes input) {
        array = input.array;
        start = input.offset;
        end = start + input.length();
        at = start;
    }

    public int u8() {
        require(1);
        return array[at++] & 0xff;
    }

    /** Reads a format version, and refuses by name any but the one that this release knows. */
    public void format(String subject, int known) {
        int found = u8();
        if (found == known) return;
        throw new MalformedException(
                "%s has format version %d, but this release reads only version %d".formatted(subject, found, known));
    }

    public boolean bool() {
        return u8() != 0;
    }

    public long varint() {
        if (at < end && array[at] >= 0) return array[at++];
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = u8();
            value |= (long) (next & 0x7f) << shift;
            if (next < 0x80) return value;
        }
        throw new MalformedException("a number runs past 64 bits");
    }

    /** A varint that fits a non-negative int. */
    public int smallVarint() {
        long value = varint();
        if (value < 0 || value > Integer.MAX_VALUE) throw new MalformedException("a number is out of range");
        return (int) value;
    }

    /** The size of a collection whose items take a byte or more each, so it is safe to allocate for. */
    public int count() {
        int count = smallVarint();
        require(count);
        return count;
    }

    public long fixed64() {
        require(Long.BYTES);
        long value = (long) Encoder.LONGS.get(array, at);
        at += Long.BYTES;
        return value;
    }

    public Bytes raw(int length) {
        require(length);
        at += length;
        return Bytes.wrap(array, at - length, length);
    }

    public Bytes bytes() {
        return raw(smallVarint());
    }

    /** Passes over what {@link #bytes} would read, and gives the position at which that starts. */
    public int skipBytes() {
        int length = smallVarint();
        require(length);
        at += length;
        return position() - length;
    }

    /** How much has been read. */
    public int position() {
        return at - start;
    }

    public @Nullable Bytes optionalBytes() {
        int lengthPlusOne = smallVarint();
        return lengthPlusOne == 0 ? null : raw(lengthPlusOne - 1);
    }

    public String text() {
        return bytes().toUtf8();
    }

    public <T> List<T> list(Function<Decoder, T> readItem) {
        int count = count();
        // Nested lists can each claim all that is left of the input.
        List<T> items = new ArrayList<>(Math.min(count, MAX_RESERVED_ITEMS));
        for (int i = 0; i < count; i++) items.add(readItem.apply(this));
        return items;
    }

    /** The choice whose index is the next byte. */
    public <T> T oneOf(List<T> choices) {
        int index = u8();
        if (index >= choices.size()) throw new MalformedException("unknown tag " + index);
        return choices.get(index);
    }

    public Bytes rest() {
        return raw(end - at);
    }

    public boolean hasMore() {
        return at < end;
    }

    private void require(int length) {
        if (length < 0 || length > end - at) throw MalformedException.tooShort();
    }
}
