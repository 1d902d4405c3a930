package dev.rondel.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.rondel.crdt.codec.MalformedException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file that is replaced whole: a preamble with the format version, the content, and a checksum of both. */
final class CheckedFile {
    static final int FORMAT_VERSION = 1;
    static final int PREAMBLE_BYTES = 12;

    private static final int MAGIC = 0x524e444c;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final Logger LOG = LoggerFactory.getLogger(CheckedFile.class);

    interface Writer {
        void write(DataOutputStream out) throws IOException;
    }

    interface Reader<T> {
        T read(DataInputStream in) throws IOException;
    }

    private CheckedFile() {}

    /** Has its own checksum, so that a flipped bit is not taken for another release's format. */
    static byte[] preamble(int version) {
        ByteBuffer bytes = ByteBuffer.allocate(PREAMBLE_BYTES).putInt(MAGIC).putInt(version);
        return bytes.putInt(LogFormat.crc(bytes.slice(0, 8))).array();
    }

    /** Refuses a file of another format version. Passes one whose preamble is damaged. */
    static void checkVersion(Path path, FileChannel file) throws IOException {
        if (file.size() < PREAMBLE_BYTES) return;
        byte[] found = Disk.read(file, 0, PREAMBLE_BYTES);
        int version = ByteBuffer.wrap(found).getInt(4);
        if (Arrays.equals(found, preamble(version))) checkVersion(path, version);
    }

    /** The same for a file that may be missing. */
    static void checkVersion(Path path) throws IOException {
        if (!Files.exists(path)) return;
        try (FileChannel file = FileChannel.open(path, READ)) {
            checkVersion(path, file);
        }
    }

    static void checkVersion(Path path, int version) throws IOException {
        if (version != FORMAT_VERSION) {
            throw new IOException(
                    "%s has format version %d, but this release reads only version %d; run the release that wrote it"
                            .formatted(path, version, FORMAT_VERSION));
        }
    }

    static void write(Path path, Writer content) throws IOException {
        Path draft = path.resolveSibling(path.getFileName() + ".tmp");
        try (FileChannel file = FileChannel.open(draft, CREATE, WRITE, TRUNCATE_EXISTING)) {
            CRC32C crc = new CRC32C();
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(
                    new CheckedOutputStream(Channels.newOutputStream(file), crc), BUFFER_BYTES));
            out.write(preamble(FORMAT_VERSION));
            content.write(out);
            out.flush();
            out.writeInt((int) crc.getValue());
            out.flush();
            file.force(false);
            Disk.rename(draft, path);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** The content, or null if the file is missing or damaged, in which case the reader does not run. */
    static <T> @Nullable T read(Path path, Reader<T> content) throws IOException {
        if (!Files.exists(path)) return null;
        try (FileChannel file = FileChannel.open(path, READ)) {
            checkVersion(path, file);
            if (!isIntact(file)) {
                LOG.warn("{} is damaged; it will be rebuilt from the log", path);
                return null;
            }
            file.position(PREAMBLE_BYTES);
            return content.read(
                    new DataInputStream(new BufferedInputStream(Channels.newInputStream(file), BUFFER_BYTES)));
        } catch (EOFException | MalformedException nonsense) {
            throw new IOException(
                    path + " has a right checksum but wrong content; delete it, and it will be rebuilt", nonsense);
        }
    }

    private static boolean isIntact(FileChannel file) throws IOException {
        long end = file.size() - Integer.BYTES;
        if (end < PREAMBLE_BYTES) return false;
        CRC32C crc = new CRC32C();
        for (long at = 0; at < end; at += BUFFER_BYTES) {
            crc.update(Disk.read(file, at, (int) Math.min(BUFFER_BYTES, end - at)));
        }
        return ByteBuffer.wrap(Disk.read(file, end, Integer.BYTES)).getInt() == (int) crc.getValue();
    }
}
