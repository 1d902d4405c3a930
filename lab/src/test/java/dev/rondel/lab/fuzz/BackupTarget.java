package dev.rondel.lab.fuzz;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.formats.Client;
import dev.rondel.lab.formats.Crc;
import dev.rondel.lab.formats.NodeImage;
import dev.rondel.lab.formats.VirtualCluster;
import dev.rondel.server.backup.Backup;
import dev.rondel.server.backup.Restore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A backup's file, whose frames and trailer are given right checksums. */
record BackupTarget(Path directory) implements Target {
    private static final int PREAMBLE_BYTES = 12;
    private static final int HEADER_BYTES = 8;
    private static final int TRAILER_BYTES = 16;

    @Override
    public List<Bytes> seeds() throws IOException {
        Client client = new Client(new VirtualCluster(List.of(NodeImage.empty("a@sim")), 0).door(0));
        for (String key : List.of("a", "b")) client.put("/buckets/b/keys/" + key, "value");
        Backup.take(client.remote(), directory, progress -> {});
        return List.of(Bytes.wrap(Files.readAllBytes(file())));
    }

    @Override
    public boolean accepts(Bytes input) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(input.toArray());
        int end = bytes.limit() - TRAILER_BYTES;
        for (int at = PREAMBLE_BYTES; at + HEADER_BYTES <= end; ) {
            int length = bytes.getInt(at);
            if (length < 0 || length > end - at - HEADER_BYTES) break;
            int checksum = Crc.of(bytes.slice(at + HEADER_BYTES, length));
            bytes.putInt(at + Integer.BYTES, checksum).putLong(end + Long.BYTES, checksum);
            at += HEADER_BYTES + length;
        }
        Files.write(file(), bytes.array());
        try {
            Restore.verify(directory, null, progress -> {});
            return true;
        } catch (IOException refused) {
            return Target.refused(directory, refused);
        }
    }

    private Path file() {
        return directory.resolve("000001.backup");
    }
}
