package dev.rondel.ring.shell;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An append-only file of fsynced records. Each has a length, a checksum of its position and length, a checksum of
 * its payload, and the payload. The first names the format.
 *
 * <p>Once a record is on disk an empty one, its seal, is synced after it. So a bad record with no good one after
 * it was never acknowledged and can be cut, and any other bad record is damage, even in the last event.
 */
final class JournalFile implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(JournalFile.class);
    private static final Bytes MAGIC = Bytes.utf8("rondel-journal");
    private static final int VERSION = 1;
    private static final Bytes FORMAT = MAGIC.append(VERSION);
    private static final int HEADER_BYTES = 3 * Integer.BYTES;

    private final FileChannel channel;
    private long size;
    private boolean failed;

    /** Opens or creates the file, and hands over its records. A damaged file is set aside and yields none. */
    JournalFile(Path path, Consumer<Bytes> replay) throws IOException {
        Path directory = Files.createDirectories(path.toAbsolutePath().getParent());
        List<Bytes> records = Files.exists(path) ? recover(path) : List.of();
        size = records.stream()
                .mapToLong(record -> HEADER_BYTES + record.length())
                .sum();
        channel = FileChannel.open(path, CREATE, WRITE);
        channel.truncate(size).force(false);
        if (records.isEmpty()) {
            append(FORMAT);
            syncDirectory(directory);
            if (directory.getParent() != null) syncDirectory(directory.getParent());
        } else if (!records.getLast().isEmpty()) {
            write(Bytes.EMPTY);
        }
        records.stream().skip(1).filter(record -> !record.isEmpty()).forEach(replay);
    }

    /** Returns once the record is durable. After a failure it always fails, as a later fsync proves nothing. */
    void append(Bytes record) throws IOException {
        if (failed) throw new IOException("an earlier write to the journal failed");
        failed = true;
        write(record);
        write(Bytes.EMPTY);
        failed = false;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private void write(Bytes payload) throws IOException {
        ByteBuffer record = ByteBuffer.allocate(HEADER_BYTES + payload.length())
                .putInt(payload.length())
                .putInt(placeChecksum(size, payload.length()))
                .putInt(checksum(payload.asBuffer()))
                .put(payload.asBuffer())
                .flip();
        while (record.hasRemaining()) size += channel.write(record, size);
        channel.force(false);
    }

    private static List<Bytes> recover(Path path) throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(path));
        List<Bytes> records = new ArrayList<>();
        int end = 0;
        for (Bytes record = recordAt(file, 0); record != null; record = recordAt(file, end)) {
            records.add(record);
            end += HEADER_BYTES + record.length();
        }
        if (!records.isEmpty()) checkFormat(path, records.get(0));
        if (end == file.limit()) return List.copyOf(records);
        boolean torn = records.isEmpty()
                ? file.limit() <= HEADER_BYTES + FORMAT.length()
                : IntStream.range(end, file.limit()).allMatch(position -> recordAt(file, position) == null);
        if (torn) {
            LOG.warn("Cut an unfinished write of {} bytes from the end of {}", file.limit() - end, path);
            return List.copyOf(records);
        }
        Path aside = path.resolveSibling(path.getFileName() + ".damaged-" + System.currentTimeMillis());
        Files.move(path, aside);
        LOG.error("{} is damaged at byte {}. It is now {}, and the node starts with no metadata", path, end, aside);
        return List.of();
    }

    private static void checkFormat(Path path, Bytes found) throws IOException {
        if (found.equals(FORMAT)) return;
        if (!found.startsWith(MAGIC) || found.equals(MAGIC)) throw new IOException(path + " is not a journal");
        throw new IOException(
                "%s has format version %d, but this release reads only version %d; run the release that wrote it"
                        .formatted(path, found.at(MAGIC.length()), VERSION));
    }

    private static @Nullable Bytes recordAt(ByteBuffer file, int position) {
        int room = file.limit() - position - HEADER_BYTES;
        if (room < 0) return null;
        int length = file.getInt(position);
        if (length < 0 || length > room) return null;
        if (file.getInt(position + Integer.BYTES) != placeChecksum(position, length)) return null;
        Bytes payload = Bytes.wrap(file.array(), file.arrayOffset() + position + HEADER_BYTES, length);
        return file.getInt(position + 2 * Integer.BYTES) == checksum(payload.asBuffer()) ? payload : null;
    }

    private static int placeChecksum(long position, int length) {
        return checksum(
                new Encoder().fixed64(position).fixed64(length).toBytes().asBuffer());
    }

    private static int checksum(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }

    private static void syncDirectory(Path directory) throws IOException {
        try (FileChannel entries = FileChannel.open(directory, READ)) {
            entries.force(true);
        }
    }
}
