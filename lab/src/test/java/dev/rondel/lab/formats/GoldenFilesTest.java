package dev.rondel.lab.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.ring.NodeId;
import dev.rondel.server.RosterTarget;
import dev.rondel.server.backup.Restore;
import dev.rondel.server.security.Security;
import dev.rondel.storage.MemoryStore;
import java.io.IOException;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Opens what each release stored. If this fails, mend the product: the files are never written again. */
class GoldenFilesTest {
    private static final Path GOLDEN = Path.of("src/test/golden");
    private static final int LATER = 200;

    @TempDir
    Path root;

    private final Properties held = new Properties();

    static List<Path> zips() throws IOException {
        return files(GOLDEN);
    }

    @ParameterizedTest
    @MethodSource("zips")
    void aClusterResumesFromItsFiles(Path zip) throws IOException {
        unzip(zip);
        List<NodeImage> nodes = new ArrayList<>();
        for (String name : List.of("node1", "node2", "node3"))
            nodes.add(NodeImage.read(NodeId.parse(held.getProperty(name)), root.resolve(name + "/data")));
        assertThat(RosterTarget.read(root.resolve("node1")).members())
                .isEqualTo(nodes.stream().map(NodeImage::id).toList());
        // Hints, index rows, notes, remains, values by reference, and the tables of transactions.
        for (String area : List.of("h", "ik", "it", "m", "r", "v", "tf", "tl", "tm", "tr", "tv"))
            assertThat(holdsRows(nodes.get(0).store(), area)).as(area).isTrue();
        Map<Bytes, Long> newest = hashes(nodes.get(0).store());
        assertThat(hashes(nodes.get(1).store())).isEqualTo(newest);
        assertThat(hashes(nodes.get(2).store())).isNotEqualTo(newest);

        VirtualCluster cluster = new VirtualCluster(nodes, writtenAt());
        assertThat(hashes(nodes.get(2).store())).as("after handoff").isEqualTo(newest);
        Client client = new Client(cluster.door(2));
        assertThat(client.get("/txn/" + held.getProperty("id.locked")).at("/outcome"))
                .isEqualTo("aborted");
        Sample sample = new Sample(client, held);
        sample.checkOutcomes();
        sample.check();

        assertThat(client.admin("security", "print-grants", "ann"))
                .contains("staff", "carts", "riak_kv.get", "riak_kv.put");
        Security security = Security.on(cluster.metadata(0), Runnable::run, null, true);
        assertThat(security.logIn("ann", "golden".getBytes(UTF_8), new SimSocket())
                        .join())
                .isPresent();
    }

    @ParameterizedTest
    @MethodSource("zips")
    void aBackupIsRestored(Path zip) throws IOException {
        unzip(zip);
        Client client = new Client(new VirtualCluster(List.of(NodeImage.empty("new@sim")), writtenAt()).door(0));
        assertThat(Restore.run(client.remote(), root.resolve("backups"), null, progress -> {})
                        .number())
                .isEqualTo(2);
        new Sample(client, held).check();
    }

    @Test
    void everyFileOfALaterFormatIsRefusedByName() throws IOException, RocksDBException {
        unzip(zips().get(zips().size() - 1));
        Path data = root.resolve("node1/data");
        Path journal = data.resolve("metadata/journal");
        Path rows = data.resolve("rows");
        Path members = Files.writeString(root.resolve("node1/members"), "format " + LATER + ", unlike this one");
        assertRefused(members, () -> RosterTarget.read(members.getParent()));
        for (Path file : files(root.resolve("backups")))
            assertRefused(
                    file,
                    bytes -> bytes.putInt(8, LATER),
                    () -> Restore.verify(file.getParent(), null, progress -> {}));
        // The journal's first record is 14 bytes of its name and the version, after a header that ends in their
        // checksum.
        assertRefused(
                journal,
                bytes -> bytes.put(26, (byte) LATER).putInt(8, Crc.of(bytes.slice(12, 15))),
                () -> NodeImage.readJournal(data));
        for (Path file : files(data)) {
            if (file.equals(journal) || file.startsWith(rows)) continue;
            // Hint files are read only if the keys were not saved, and those come first in the order of names.
            assertRefused(
                    file,
                    bytes -> bytes.putInt(4, LATER).putInt(8, Crc.of(bytes.slice(0, 8))),
                    () -> NodeImage.readStore(data));
            Files.deleteIfExists(data.resolve("keys"));
        }
        try (RocksDB db = RocksDB.open(rows.toString())) {
            db.put(
                    new byte[] {0},
                    ByteBuffer.wrap(db.get(new byte[] {0})).putInt(LATER).array());
        }
        assertRefused(rows, () -> NodeImage.readStore(data));
        assertThat(data.resolve("damaged")).doesNotExist();
    }

    private static void assertRefused(Path file, Consumer<ByteBuffer> raiseVersion, ThrowingCallable opening)
            throws IOException {
        byte[] sound = Files.readAllBytes(file);
        ByteBuffer later = ByteBuffer.wrap(sound.clone());
        raiseVersion.accept(later);
        Files.write(file, later.array());
        assertRefused(file, opening);
        assertThat(file).hasBinaryContent(later.array());
        Files.write(file, sound);
    }

    private static void assertRefused(Path path, ThrowingCallable opening) {
        assertThatThrownBy(opening, "%s", path)
                .isInstanceOf(IOException.class)
                .hasMessageContaining(path + " has format version " + LATER);
    }

    private static boolean holdsRows(MemoryStore store, String area) {
        try (Cursor rows = store.scan(Bytes.utf8(area), Bytes.utf8(area).prefixEnd(), false)) {
            return rows.next();
        }
    }

    private static Map<Bytes, Long> hashes(MemoryStore store) {
        Map<Bytes, Long> hashes = new HashMap<>();
        for (int space = 0; space < VirtualCluster.RING_SIZE; space++) store.forEachObject(space, hashes::put);
        return hashes;
    }

    /** The clocks start here, so that the versions never grow older than their type's history. */
    private long writtenAt() {
        return Long.parseLong(held.getProperty("millis"));
    }

    private void unzip(Path zip) throws IOException {
        try (ZipInputStream in = new ZipInputStream(Files.newInputStream(zip))) {
            for (ZipEntry entry = in.getNextEntry(); entry != null; entry = in.getNextEntry()) {
                Files.createDirectories(root.resolve(entry.getName()).getParent());
                Files.copy(in, root.resolve(entry.getName()));
            }
        }
        try (Reader in = Files.newBufferedReader(root.resolve("held.properties"))) {
            held.load(in);
        }
    }

    private static List<Path> files(Path tree) throws IOException {
        try (Stream<Path> paths = Files.walk(tree)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
