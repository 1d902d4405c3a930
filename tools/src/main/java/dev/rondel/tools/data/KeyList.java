package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.tools.CommandFailure;
import dev.rondel.tools.NewFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * A bucket's keys in a file, with how many have been copied, so that a migration resumes without listing again. It is
 * a version, that count, and each key after its length.
 */
final class KeyList implements Closeable {
    private static final int VERSION = 1;
    private static final int END = -1;

    private final Path file;
    private final RandomAccessFile header;
    private final DataInputStream keys;
    private long copied;

    private KeyList(Path file) throws IOException {
        this.file = file;
        this.header = new RandomAccessFile(file.toFile(), "rw");
        this.keys = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)));
    }

    static void write(Path file, Consumer<Consumer<ByteString>> listing) throws IOException, InterruptedException {
        NewFile.write(file, target -> {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(target));
            out.writeInt(VERSION);
            out.writeLong(0);
            listing.accept(key -> {
                try {
                    out.writeInt(key.size());
                    key.writeTo(out);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            out.writeInt(END);
            out.flush();
        });
    }

    static KeyList open(Path file) throws IOException {
        return new KeyList(file);
    }

    /** Gives the keys that are not yet copied, after telling {@code resumed} how many are, if any. */
    void forEachLeft(LongConsumer resumed, Consumer<ByteString> each) throws IOException {
        // Two runs at once would each move a counter by its difference.
        if (header.getChannel().tryLock() == null) throw DataCommand.refusal("another migration is using " + file);
        try {
            if (keys.readInt() != VERSION) throw damaged();
            long skipped = keys.readLong();
            copied = skipped;
            if (skipped > 0) resumed.accept(skipped);
            long seen = 0;
            for (int length = keys.readInt(); length != END; length = keys.readInt()) {
                if (length < 0) throw damaged();
                byte[] key = keys.readNBytes(length);
                if (key.length < length) throw damaged();
                if (++seen > skipped) each.accept(ByteString.copyFrom(key));
            }
        } catch (EOFException e) {
            throw damaged();
        }
    }

    /** Notes that the next key is copied. There is no sync: a count that falls behind only repeats work. */
    void advance() {
        try {
            header.seek(Integer.BYTES);
            header.write(ByteBuffer.allocate(Long.BYTES).putLong(++copied).array());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long copied() {
        return copied;
    }

    @Override
    public void close() throws IOException {
        try (header) {
            keys.close();
        }
    }

    private CommandFailure damaged() {
        return DataCommand.refusal(file + " is damaged; delete it to copy its bucket from the start");
    }
}
