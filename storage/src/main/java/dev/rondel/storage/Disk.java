package dev.rondel.storage;

import static java.nio.file.StandardOpenOption.READ;

import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** File operations. Tests override the instance methods to fill or break the disk under the log. */
class Disk {
    /** The JDK passes heap bytes through a direct buffer of the same size, and keeps it. */
    private static final int READ_CHUNK_BYTES = 256 << 10;

    void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
        for (long at = offset; bytes.hasRemaining(); ) at += file.write(bytes, at);
    }

    void sync(FileChannel file) throws IOException {
        file.force(false);
    }

    /** If so, no thread starts, and the loop does the background work in steps: see {@link SteppedStore}. */
    boolean isStepped() {
        return false;
    }

    /** Given the store's chores, if it is stepped. */
    void takeOver(Housekeeper chores) {}

    long freeBytes(Path directory) {
        return directory.toFile().getUsableSpace();
    }

    static byte[] read(FileChannel file, long offset, int length) throws IOException {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; ) {
            ByteBuffer chunk = ByteBuffer.wrap(bytes, done, Math.min(READ_CHUNK_BYTES, length - done));
            int count = file.read(chunk, offset + done);
            if (count < 0) throw new EOFException("the file ends too soon");
            done += count;
        }
        return bytes;
    }

    /** Makes the creation, renaming or deletion of the file durable. */
    static void syncName(Path file) throws IOException {
        try (FileChannel directory = FileChannel.open(file.toAbsolutePath().resolveSibling("."), READ)) {
            directory.force(true);
        }
    }

    static void rename(Path from, Path to) throws IOException {
        Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
        syncName(to);
    }

    static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }

    /** The size of all files under the path, which may come and go meanwhile. */
    static long bytesUnder(Path path) {
        File[] children = path.toFile().listFiles();
        if (children == null) return path.toFile().length();
        return Arrays.stream(children)
                .mapToLong(child -> bytesUnder(child.toPath()))
                .sum();
    }
}
