package dev.rondel.crdt.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An immutable run of bytes, equal by content and ordered as unsigned. Slices share their array. Reaching past either
 * end throws {@link MalformedException}, so a reader of keys or payloads needs no checks of its own for short ones.
 */
public final class Bytes implements Comparable<Bytes> {
    public static final Bytes EMPTY = wrap(new byte[0]);

    // Stored hashes and ring positions come from this function, so it is part of the data format.
    private static final Hasher64 HASHER = Hashing.komihash5_0();

    // Decoder reads these in place.
    final byte[] array;
    final int offset;
    private final int length;

    private Bytes(byte[] array, int offset, int length) {
        this.array = array;
        this.offset = offset;
        this.length = length;
    }

    /** Shares the array, which the caller must never change again. */
    public static Bytes wrap(byte[] array) {
        return new Bytes(array, 0, array.length);
    }

    /** Shares part of the array, which the caller must never change again. */
    public static Bytes wrap(byte[] array, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, array.length);
        return new Bytes(array, offset, length);
    }

    public static Bytes utf8(String text) {
        return wrap(text.getBytes(UTF_8));
    }

    public static Bytes min(Bytes one, Bytes other) {
        return one.compareTo(other) <= 0 ? one : other;
    }

    public static Bytes max(Bytes one, Bytes other) {
        return one.compareTo(other) >= 0 ? one : other;
    }

    public int length() {
        return length;
    }

    public boolean isEmpty() {
        return length == 0;
    }

    /** The byte at the index, from 0 to 255. */
    public int at(int index) {
        if (index < 0 || index >= length) throw MalformedException.tooShort();
        return array[offset + index] & 0xff;
    }

    public Bytes slice(int from, int to) {
        if (from < 0 || from > to || to > length) throw MalformedException.tooShort();
        return new Bytes(array, offset + from, to - from);
    }

    public Bytes from(int start) {
        return slice(start, length);
    }

    public Bytes concat(Bytes suffix) {
        byte[] joined = new byte[length + suffix.length];
        copyTo(joined, 0);
        suffix.copyTo(joined, length);
        return wrap(joined);
    }

    public Bytes append(int lastByte) {
        byte[] longer = new byte[length + 1];
        copyTo(longer, 0);
        longer[length] = (byte) lastByte;
        return wrap(longer);
    }

    public boolean startsWith(Bytes prefix) {
        return length >= prefix.length && compare(0, prefix.length, prefix, 0, prefix.length) == 0;
    }

    /** The least value above everything that starts with this one, which must hold a byte below 255. */
    public Bytes prefixEnd() {
        int last = length - 1;
        while (at(last) == 0xff) last--;
        return slice(0, last).append(at(last) + 1);
    }

    /** A hash that is the same on every machine and in every release. */
    public long hash64() {
        return HASHER.hashBytesToLong(array, offset, length);
    }

    public void copyTo(byte[] target, int at) {
        System.arraycopy(array, offset, target, at, length);
    }

    /** Appends these bytes, from an index on, to the buffer, as far as they fit. Returns the index that it reached. */
    public int copyTo(ByteBuffer target, int from) {
        int count = Math.min(length - from, target.remaining());
        target.put(array, offset + from, count);
        return from + count;
    }

    public byte[] toArray() {
        return Arrays.copyOfRange(array, offset, offset + length);
    }

    /** An equal value that keeps no larger array alive: for holding a slice of a message for long. */
    public Bytes compact() {
        return length == array.length ? this : wrap(toArray());
    }

    /** A view for I/O without a copy. The caller must not write to it. */
    public ByteBuffer asBuffer() {
        return ByteBuffer.wrap(array, offset, length);
    }

    public String toUtf8() {
        return new String(array, offset, length, UTF_8);
    }

    @Override
    public int compareTo(Bytes other) {
        return compare(0, length, other, 0, other.length);
    }

    /** Compares a slice of this with one of another, without making either. Both must be in range. */
    public int compare(int from, int to, Bytes other, int otherFrom, int otherTo) {
        return Arrays.compareUnsigned(
                array, offset + from, offset + to, other.array, other.offset + otherFrom, other.offset + otherTo);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes that
                && Arrays.equals(array, offset, offset + length, that.array, that.offset, that.offset + that.length);
    }

    @Override
    public int hashCode() {
        return (int) hash64();
    }

    /** Printable ASCII with escapes, cut short when long, so that it is safe in a log line. */
    @Override
    public String toString() {
        int shown = Math.min(length, 200);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < shown; i++) {
            int b = at(i);
            if (b >= ' ' && b <= '~' && b != '\\') text.append((char) b);
            else text.append("\\x").append(HexFormat.of().toHexDigits((byte) b));
        }
        return shown < length ? text + "..." : text.toString();
    }
}
