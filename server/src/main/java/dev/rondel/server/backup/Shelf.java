package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.MalformedException;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A directory of numbered backups, each one file, which may refer to earlier files for what has not changed.
 *
 * <pre>
 * file:  magic:8 format:4 frame* manifestStart:8 manifestChecksum:8
 * frame: length:4 crc32c:4 bytes
 * </pre>
 */
final class Shelf implements Closeable {
    /** "RondelBk". */
    static final long MAGIC = 0x526f6e64656c426bL;

    static final int FORMAT = 1;
    static final int PREAMBLE_BYTES = 12;
    static final int HEADER_BYTES = 8;
    private static final int TRAILER_BYTES = 16;
    private static final int MAX_OPEN_FILES = 64;

    /** Takes frames or entries. */
    @FunctionalInterface
    interface Visitor<T> {
        void visit(T item) throws IOException;
    }

    private final Path directory;
    private final Map<Integer, RandomAccessFile> files = new HashMap<>();

    Shelf(Path directory) {
        this.directory = directory;
    }

    Path directory() {
        return directory;
    }

    Path path(int number) {
        return directory.resolve(String.format(Locale.ROOT, "%06d.backup", number));
    }

    /** The number of the newest backup, or 0. */
    int last() throws IOException {
        if (!Files.isDirectory(directory)) throw new IOException(directory + " is not a directory");
        try (Stream<Path> paths = Files.list(directory)) {
            return paths.map(path -> path.getFileName().toString())
                    .filter(name -> name.matches("[0-9]{6,9}\\.backup"))
                    .mapToInt(name -> Integer.parseInt(name.substring(0, name.indexOf('.'))))
                    .reduce(0, Math::max);
        }
    }

    /** The number that was asked for, or else the newest. */
    int choose(@Nullable Integer number) throws IOException {
        int last = last();
        if (last == 0) throw new IOException(directory + " holds no finished backup");
        return number == null ? last : number;
    }

    Manifest manifest(int number) throws IOException {
        RandomAccessFile file = file(number);
        long end = file.length() - TRAILER_BYTES;
        file.seek(end);
        List<Bytes> frames = new ArrayList<>();
        read(new Extent(number, file.readLong(), end, file.readLong()), frames::add);
        if (frames.size() != 1) throw damaged(number, end);
        return decode(number, new Decoder(frames.getFirst()), Manifest::decode);
    }

    void entries(Extent index, Visitor<Entry> visitor) throws IOException {
        read(index, frame -> {
            for (Decoder in = new Decoder(frame); in.hasMore(); )
                visitor.visit(decode(index.backup(), in, Entry::decode));
        });
    }

    private <T> T decode(int number, Decoder in, Function<Decoder, T> decoder) throws IOException {
        try {
            return decoder.apply(in);
        } catch (MalformedException garbled) {
            throw new IOException("%s is damaged: %s".formatted(path(number), garbled.getMessage()), garbled);
        }
    }

    void check(Extent extent) throws IOException {
        read(extent, _ -> {});
    }

    void read(Extent extent, Visitor<Bytes> visitor) throws IOException {
        int number = extent.backup();
        if (extent.start() < PREAMBLE_BYTES
                || extent.start() > extent.end()
                || extent.end() > file(number).length())
            throw damaged(number, file(number).length());
        Extent seen = new Extent(number, extent.start(), extent.start(), 0);
        while (seen.end() + HEADER_BYTES <= extent.end()) {
            RandomAccessFile file = file(number);
            file.seek(seen.end());
            ByteBuffer header = ByteBuffer.wrap(take(file, HEADER_BYTES));
            int length = header.getInt();
            int crc = header.getInt();
            if (length < 0 || length > extent.end() - seen.end() - HEADER_BYTES) throw damaged(number, seen.end());
            Bytes frame = Bytes.wrap(take(file, length));
            if (crc(frame) != crc) throw damaged(number, seen.end());
            visitor.visit(frame);
            seen = seen.plus(HEADER_BYTES + length, crc);
        }
        if (!seen.equals(extent)) throw damaged(number, extent.start());
    }

    static int crc(Bytes frame) {
        CRC32C crc = new CRC32C();
        crc.update(frame.asBuffer());
        return (int) crc.getValue();
    }

    private static byte[] take(RandomAccessFile file, int length) throws IOException {
        byte[] bytes = new byte[length];
        file.readFully(bytes);
        return bytes;
    }

    private RandomAccessFile file(int number) throws IOException {
        RandomAccessFile file = files.get(number);
        if (file != null) return file;
        if (Files.notExists(path(number))) throw new IOException(path(number) + " is missing");
        if (files.size() == MAX_OPEN_FILES) close();
        file = new RandomAccessFile(path(number).toFile(), "r");
        try {
            if (file.length() < PREAMBLE_BYTES + TRAILER_BYTES || file.readLong() != MAGIC) throw damaged(number, 0);
            int format = file.readInt();
            if (format != FORMAT)
                throw new IOException("%s has format version %d, but this release reads only version %d"
                        .formatted(path(number), format, FORMAT));
        } catch (IOException e) {
            file.close();
            throw e;
        }
        files.put(number, file);
        return file;
    }

    private IOException damaged(int number, long offset) {
        return new IOException("%s is damaged or cut short near byte %d".formatted(path(number), offset));
    }

    @Override
    public void close() throws IOException {
        for (RandomAccessFile file : files.values()) file.close();
        files.clear();
    }
}
