package dev.rondel.crdt.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes the binary forms that {@link Decoder} reads. */
public final class Encoder {
    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private static final int SLACK = 64;

    private byte[] buffer;
    private int size;

    public Encoder() {
        this(SLACK);
    }

    public Encoder(int expectedBytes) {
        buffer = new byte[expectedBytes];
    }

    public Encoder u8(int value) {
        reserve(1);
        buffer[size++] = (byte) value;
        return this;
    }

    public Encoder bool(boolean value) {
        return u8(value ? 1 : 0);
    }

    /** An unsigned number in one to ten bytes. */
    public Encoder varint(long value) {
        reserve(10);
        long rest = value;
        while ((rest & ~0x7fL) != 0) {
            buffer[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        buffer[size++] = (byte) rest;
        return this;
    }

    /** Eight bytes, big-endian, so that non-negative numbers sort as their bytes do. */
    public Encoder fixed64(long value) {
        reserve(Long.BYTES);
        LONGS.set(buffer, size, value);
        size += Long.BYTES;
        return this;
    }

    /** The bytes alone, with no length. */
    public Encoder raw(Bytes value) {
        reserve(value.length());
        value.copyTo(buffer, size);
        size += value.length();
        return this;
    }

    public Encoder bytes(Bytes value) {
        return varint(value.length()).raw(value);
    }

    public Encoder optionalBytes(@Nullable Bytes value) {
        return value == null ? varint(0) : varint(value.length() + 1L).raw(value);
    }

    public Encoder text(String value) {
        return bytes(Bytes.utf8(value));
    }

    public <T> Encoder list(Collection<T> items, BiConsumer<? super T, Encoder> writeItem) {
        varint(items.size());
        if (items.isEmpty()) return this;
        for (T item : items) writeItem.accept(item, this);
        return this;
    }

    public int size() {
        return size;
    }

    /** What has been written so far. Later writes do not change it. */
    public Bytes toBytes() {
        return Bytes.wrap(buffer, 0, size);
    }

    private void reserve(int more) {
        if (buffer.length - size < more) grow(more);
    }

    private void grow(int more) {
        // Growing by half, not double, spares memory when a few bytes follow a very large value.
        int needed = Math.addExact(size, more) + SLACK;
        buffer = Arrays.copyOf(buffer, Math.max(needed, buffer.length + buffer.length / 2));
    }
}
