package dev.rondel.server.backup;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.rondel.crdt.codec.Bytes;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/** Writes the next file of a {@link Shelf}. It gets its name only once it is whole and on disk. */
final class BackupWriter implements Closeable {
    private static final int BUFFER_BYTES = 256 << 10;
    private static final FileAttribute<?> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private final Path draft;
    private final Path target;
    private final FileChannel lock;
    private final FileChannel file;
    private final DataOutputStream out;
    private Extent open;

    BackupWriter(Shelf shelf) throws IOException {
        lock = FileChannel.open(Files.createDirectories(shelf.directory()).resolve("lock"), CREATE, WRITE);
        try {
            if (lock.tryLock() == null) throw new IOException("another backup is writing to " + shelf.directory());
            open = new Extent(shelf.last() + 1, Shelf.PREAMBLE_BYTES, Shelf.PREAMBLE_BYTES, 0);
            target = shelf.path(open.backup());
            draft = shelf.directory().resolve("unfinished");
            Files.deleteIfExists(draft);
            file = FileChannel.open(draft, Set.of(CREATE_NEW, WRITE), OWNER_ONLY);
        } catch (IOException e) {
            lock.close();
            throw e;
        }
        out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
        out.writeLong(Shelf.MAGIC);
        out.writeInt(Shelf.FORMAT);
    }

    int number() {
        return open.backup();
    }

    long bytes() {
        return open.end();
    }

    void append(Bytes frame) throws IOException {
        int crc = Shelf.crc(frame);
        out.writeInt(frame.length());
        out.writeInt(crc);
        out.write(frame.toArray());
        open = open.plus(Shelf.HEADER_BYTES + frame.length(), crc);
    }

    /** The frames since the last cut. */
    Extent cut() {
        Extent ended = open;
        open = new Extent(number(), ended.end(), ended.end(), 0);
        return ended;
    }

    void finish(Manifest manifest) throws IOException {
        append(Step.encoded(manifest::encode));
        Extent at = cut();
        out.writeLong(at.start());
        out.writeLong(at.checksum());
        out.flush();
        file.force(true);
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        for (Path directory : List.of(target.resolveSibling("."), target.resolveSibling(".."))) {
            try (FileChannel names = FileChannel.open(directory, READ)) {
                names.force(true);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (lock;
                file) {
            Files.deleteIfExists(draft);
        }
    }
}
