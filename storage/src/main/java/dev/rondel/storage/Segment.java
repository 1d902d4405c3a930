package dev.rondel.storage;

import static dev.rondel.storage.LogFormat.ENTRY_HEADER_BYTES;
import static dev.rondel.storage.LogFormat.OBJECT_TRAILER_BYTES;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One file of the log. */
final class Segment implements Closeable {
    private record Mapping(Arena arena, MemorySegment bytes) {}

    final int id;
    final Path path;

    /** Where its synced records end. */
    volatile int length;

    /** The bytes that the key directory points to. */
    final AtomicLong liveBytes = new AtomicLong();

    volatile boolean damaged;

    private volatile @Nullable FileChannel file;
    private volatile @Nullable Mapping mapping;

    Segment(int id, Path path) {
        this.id = id;
        this.path = path;
    }

    void open() throws IOException {
        file = FileChannel.open(path, CREATE, READ, WRITE);
    }

    boolean isOpen() {
        return file != null;
    }

    FileChannel file() {
        return requireNonNull(file);
    }

    long end() {
        return LogFormat.address(id, length);
    }

    /** The value of the object stored at the location, or null if it is damaged. */
    @Nullable
    Bytes read(Bytes key, Location location) {
        try {
            return valueIn(Disk.read(file(), LogFormat.offset(location.address()), location.bytes()), key);
        } catch (ClosedChannelException e) {
            throw new UncheckedIOException(e);
        } catch (IOException unreadable) {
            return null;
        }
    }

    /**
     * As {@link #read}, but with no system call. Only for the loop, and for a segment that is likely to be in the page
     * cache: a miss here reads far more than it needs.
     */
    @Nullable
    Bytes readMapped(Bytes key, Location location) {
        try {
            int offset = LogFormat.offset(location.address());
            MemorySegment bytes = mapping();
            if ((long) offset + location.bytes() <= bytes.byteSize()) {
                byte[] entry = new byte[location.bytes()];
                MemorySegment.copy(bytes, ValueLayout.JAVA_BYTE, offset, entry, 0, entry.length);
                Bytes value = valueIn(entry, key);
                if (value != null) return value;
            }
            return read(key, location);
        } catch (IOException | InternalError unmappable) {
            // The JVM reports a bad sector under a mapped file as an InternalError, by the next system call at latest.
            return read(key, location);
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // By unmap().
    private MemorySegment mapping() throws IOException {
        Mapping current = mapping;
        if (current != null) return current.bytes;
        Arena arena = Arena.ofShared();
        current = new Mapping(arena, file().map(FileChannel.MapMode.READ_ONLY, 0, file().size(), arena));
        mapping = current;
        return current.bytes;
    }

    /** Only once the loop makes no more calls of {@link #readMapped}. */
    void unmap() {
        Mapping last = mapping;
        mapping = null;
        if (last != null) last.arena.close();
    }

    private static @Nullable Bytes valueIn(byte[] entry, Bytes key) {
        int checked = entry.length - Integer.BYTES;
        int valueStart = ENTRY_HEADER_BYTES + key.length();
        boolean intact = LogFormat.crc(ByteBuffer.wrap(entry, 0, checked))
                        == ByteBuffer.wrap(entry).getInt(checked)
                && key.equals(Bytes.wrap(entry, ENTRY_HEADER_BYTES, key.length()));
        return intact ? Bytes.wrap(entry, valueStart, entry.length - valueStart - OBJECT_TRAILER_BYTES) : null;
    }

    @Override
    public void close() throws IOException {
        unmap();
        if (isOpen()) file().close();
    }
}
