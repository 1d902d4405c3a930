package dev.rondel.ring.shell;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.lab.formats.Crc;
import dev.rondel.lab.fuzz.Target;
import dev.rondel.ring.NodeId;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a link carries and the journal's file, which are private to this package. */
public final class RingTargets {
    private RingTargets() {}

    public static Target linkFrames() {
        return new LinkFrames();
    }

    public static Target journalFile(Path directory) {
        return new JournalBytes(directory.resolve("journal"));
    }

    private static final class LinkFrames implements Target, FrameReader.Listener {
        private boolean isGreeted;

        @Override
        public List<Bytes> seeds() {
            Bytes hello = new Hello(NodeId.parse("a@sim"), NodeId.parse("b@sim"), 1, null).encode();
            ByteBuffer frames = ByteBuffer.allocate(hello.length() + 3 * Frames.PREFIX_BYTES + 1);
            frames.putInt(~hello.length()).put(hello.asBuffer()).putInt(~0).putInt(1);
            return List.of(Bytes.wrap(frames.array()));
        }

        @Override
        public boolean accepts(Bytes input) {
            isGreeted = false;
            FrameReader reader = new FrameReader(this);
            try {
                for (int at = 0; at < input.length(); at += 3)
                    reader.read(Unpooled.wrappedBuffer(
                            input.slice(at, Math.min(at + 3, input.length())).asBuffer()));
                return isGreeted;
            } catch (MalformedException refused) {
                return false;
            }
        }

        @Override
        public boolean acceptsMessages() {
            return isGreeted;
        }

        @Override
        public void message(Bytes payload) {}

        @Override
        public void control(Bytes payload) {
            if (!payload.isEmpty()) isGreeted = Hello.decode(payload) != null;
        }
    }

    /** Its records are given right checksums. Opening may cut it, and a second opening must find the same records. */
    private record JournalBytes(Path path) implements Target {
        private static final int HEADER_BYTES = 12;

        @Override
        public List<Bytes> seeds() throws IOException {
            try (JournalFile file = new JournalFile(path, record -> {})) {
                for (String record : List.of("one", "two")) file.append(Bytes.utf8(record));
            }
            return List.of(Bytes.wrap(Files.readAllBytes(path)));
        }

        @Override
        public boolean accepts(Bytes input) throws IOException {
            try (DirectoryStream<Path> setAside = Files.newDirectoryStream(path.getParent())) {
                for (Path file : setAside) Files.delete(file);
            }
            Files.write(path, sealed(input.toArray()));
            List<Bytes> records;
            try {
                records = open();
            } catch (IOException refused) {
                return Target.refused(path, refused);
            }
            if (!records.equals(open())) throw new AssertionError("a second opening found other records");
            return !records.isEmpty();
        }

        private List<Bytes> open() throws IOException {
            List<Bytes> records = new ArrayList<>();
            new JournalFile(path, records::add).close();
            return records;
        }

        private static byte[] sealed(byte[] bytes) {
            ByteBuffer file = ByteBuffer.wrap(bytes);
            for (int at = 0; at + HEADER_BYTES <= file.limit(); ) {
                int length = file.getInt(at);
                file.putInt(
                        at + 4,
                        Crc.of(new Encoder()
                                .fixed64(at)
                                .fixed64(length)
                                .toBytes()
                                .asBuffer()));
                if (length < 0 || length > file.limit() - at - HEADER_BYTES) break;
                file.putInt(at + 8, Crc.of(file.slice(at + HEADER_BYTES, length)));
                at += HEADER_BYTES + length;
            }
            return bytes;
        }
    }
}
