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
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One file of the log. */
final class Segment implements Closeable {
    final int id;
    final Path path;

    /** Where its synced records end. */
    volatile int length;

    /** The bytes that the key directory points to. */
    final AtomicLong liveBytes = new AtomicLong();

    volatile boolean damaged;

    private volatile @Nullable FileChannel file;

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
        byte[] entry;
        try {
            entry = Disk.read(file(), LogFormat.offset(location.address()), location.bytes());
        } catch (ClosedChannelException e) {
            throw new UncheckedIOException(e);
        } catch (IOException unreadable) {
            return null;
        }
        int checked = entry.length - Integer.BYTES;
        int valueStart = ENTRY_HEADER_BYTES + key.length();
        boolean intact = LogFormat.crc(ByteBuffer.wrap(entry, 0, checked))
                        == ByteBuffer.wrap(entry).getInt(checked)
                && key.equals(Bytes.wrap(entry, ENTRY_HEADER_BYTES, key.length()));
        return intact ? Bytes.wrap(entry, valueStart, entry.length - valueStart - OBJECT_TRAILER_BYTES) : null;
    }

    @Override
    public void close() throws IOException {
        if (isOpen()) file().close();
    }
}
