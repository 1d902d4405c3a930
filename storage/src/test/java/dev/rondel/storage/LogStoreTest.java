package dev.rondel.storage;

import static dev.rondel.storage.Fixture.bytes;
import static dev.rondel.storage.Fixture.rows;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;
import net.openhft.chronicle.core.analytics.AnalyticsFacade;
import net.openhft.chronicle.hash.VanillaGlobalMutableState;
import net.openhft.chronicle.values.Values;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogStoreTest extends StoreContract {
    @TempDir
    Path directory;

    private Fixture node;

    @BeforeEach
    void open() throws IOException {
        node = new Fixture(directory);
    }

    @AfterEach
    void close() throws IOException {
        node.close();
    }

    @Override
    Store store() {
        return node.store;
    }

    @Override
    void sync() {
        node.sync();
    }

    @Override
    void crash() throws IOException {
        node.crash();
    }

    @Override
    void damage(String key, String value) throws IOException {
        Fixture.flip(node.layout, value);
    }

    private void useSegmentsOf(int bytes) throws IOException {
        node.close();
        node = new Fixture(directory, new StoreOptions(StoreOptions.Sync.ALWAYS, Duration.ZERO, bytes), new Disk());
    }

    @Test
    void chronicleNeitherReportsUsageNorCompiles() {
        assertThat(AnalyticsFacade.isEnabled()).isFalse();
        assertThatThrownBy(() -> Class.forName("net.openhft.chronicle.analytics.Analytics"))
                .isInstanceOf(ClassNotFoundException.class);
        assertThat(Values.nativeClassFor(VanillaGlobalMutableState.class)
                        .getProtectionDomain()
                        .getCodeSource())
                .isEqualTo(LogStore.class.getProtectionDomain().getCodeSource());
    }

    @Test
    void aRowThatComesAndGoesStaysGoneAndSparesOlderOnes() throws IOException {
        Bytes old = Fixture.bytes("old");
        Bytes brief = Fixture.bytes("brief");
        node.write(batch -> batch.putRow(old, old));
        node.compact();
        node.write(batch -> batch.deleteRow(old));
        for (Bytes key : List.of(old, brief)) node.write(batch -> batch.putNewRow(key, key));
        node.put("filler", "x".repeat(5000));
        for (Bytes key : List.of(old, brief)) node.write(batch -> batch.deleteRow(key));
        assertThat(node.store.row(old)).isNull();

        node.compact();
        node.crash();

        assertThat(Fixture.rows(node.store)).isEmpty();
    }

    @Test
    void rowsReadRightWhileRocksDbIsStillTakingThem() throws IOException {
        useSegmentsOf(1 << 20);
        NavigableMap<Bytes, Bytes> expected = new TreeMap<>();
        Random random = new Random(1);
        for (int i = 0; i < 30_000; i++) {
            Bytes key = bytes("r" + random.nextInt(3000));
            Bytes value = bytes("v" + i);
            assertThat(node.store.row(key)).isEqualTo(expected.get(key));
            if (expected.putIfAbsent(key, value) == null) node.write(batch -> batch.putNewRow(key, value));
            else node.write(batch -> batch.deleteRow(key));
            if (!value.equals(expected.get(key))) expected.remove(key);
            if (random.nextInt(300) > 0) continue;
            Bytes prefix = bytes("r" + random.nextInt(30));
            node.write(batch -> batch.deleteRows(prefix, prefix.prefixEnd()));
            expected.subMap(prefix, prefix.prefixEnd()).clear();
        }
        List<String> all = expected.entrySet().stream().map(Object::toString).toList();
        assertThat(rows(node.store)).isEqualTo(all);
        sync();
        node.crash();
        assertThat(rows(node.store)).isEqualTo(all);
    }

    @Test
    void rowsThatAreReadOftenFollowEveryKindOfChange() throws IOException {
        useSegmentsOf(1 << 20);
        NavigableMap<Bytes, Bytes> expected = new TreeMap<>();
        Random random = new Random(1);
        for (int i = 0; i < 30_000; i++) {
            Bytes key = bytes("r" + random.nextInt(200));
            assertThat(node.store.row(key)).isEqualTo(expected.get(key));
            // Some are too long to be cached, and a few so long that they go straight to RocksDB.
            Bytes value = bytes(i + "v".repeat(random.nextInt(2000) == 0 ? RowChanges.MAX_BYTES : random.nextInt(300)));
            int choice = random.nextInt(1000);
            if (choice < 300) {
                node.write(batch -> batch.putRow(key, value));
                expected.put(key, value);
            } else if (choice < 330) {
                node.write(batch -> batch.deleteRow(key));
                expected.remove(key);
            } else if (choice < 333) {
                node.write(batch -> batch.deleteRows(key, key.prefixEnd()));
                expected.subMap(key, key.prefixEnd()).clear();
            }
        }
    }

    @Test
    void rowsThatAllCancelledOutAreNotTakenForLost() throws IOException {
        node.putWithRow("owner", "kept");
        node.compact();
        node.write(batch -> batch.putNewRow(bytes("brief"), bytes("brief")));
        node.write(batch -> batch.deleteRow(bytes("brief")));
        node.compact();
        node.crash();

        assertThat(node.get("owner")).isEqualTo("kept");
        assertThat(node.store.damageCount()).isZero();
    }

    @Test
    void keysThatMoveWhileHotAreFoundAndListedAtTheirLatestPlace() throws IOException {
        useSegmentsOf(1 << 20);
        // More than stay hot, so that some are displaced.
        int count = 80_000;
        for (int hash = 1; hash <= 2; hash++) {
            for (int i = 0; i < count; i++) {
                Bytes key = bytes("k" + i);
                int next = hash;
                assertThat(node.store.hash(0, key)).isEqualTo(hash - 1);
                node.write(batch -> batch.put(0, key, key, next, false));
                if (hash == 2 && i % 4 == 0) node.write(batch -> batch.remove(0, key));
            }
        }
        sync();
        long liveBytes = node.store.statistics().liveBytes();
        for (int pass = 0; pass < 2; pass++) {
            List<Long> hashes = new ArrayList<>();
            node.store.forEachObject(0, (key, hash) -> hashes.add(hash + node.store.hash(0, key)));
            assertThat(hashes).hasSize(count * 3 / 4).containsOnly(4L);
            assertThat(node.get("k0")).isNull();
            node.restart(layout -> {});
        }
        assertThat(node.store.statistics().liveBytes()).isEqualTo(liveBytes);
    }

    @Test
    void aMappedSegmentThatIsCutShortShowsAsDamage() throws IOException {
        useSegmentsOf(1 << 20);
        node.put("first", "x".repeat(20_000));
        node.put("second", "y");
        sync();
        assertThat(node.get("second")).isEqualTo("y");
        try (FileChannel file = FileChannel.open(node.layout.segment(1), StandardOpenOption.WRITE)) {
            file.truncate(4096);
        }

        assertThatThrownBy(() -> node.get("second")).isInstanceOf(DamagedException.class);
        assertThat(node.get("second")).isNull();
    }

    @Test
    void aSecondStoreIsKeptOut() {
        assertThatThrownBy(() -> LogStore.open(node.layout.root(), Fixture.SMALL, node.loop))
                .hasMessageContaining("in use by another running node");
    }

    @Test
    void anotherFormatVersionIsRefused() {
        assertThatThrownBy(() -> node.restart(layout -> Files.write(layout.manifest(), CheckedFile.preamble(2))))
                .hasMessageContaining("format version 2");
    }

    @Test
    void theWritesOfOneTurnShareAnFsync() {
        sync();
        long before = node.store.statistics().fsyncs();
        for (int i = 0; i < 50; i++) node.put("k" + i, "v");
        sync();
        assertThat(node.store.statistics().fsyncs() - before).isLessThan(25);
    }

    @Test
    void aPageOfTheLogIsFirstWrittenWhole() throws IOException {
        List<Long> unfilledPages = new CopyOnWriteArrayList<>();
        node.close();
        node = new Fixture(directory, new StoreOptions(StoreOptions.Sync.ALWAYS, Duration.ZERO, 1 << 20), new Disk() {
            @Override
            void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
                long end = offset + bytes.remaining();
                if (end % 4096 != 0 && end / 4096 * 4096 >= offset) unfilledPages.add(end / 4096);
                super.write(file, bytes, offset);
            }
        });
        for (int i = 0; i < 20; i++) {
            node.put("k" + i, "v".repeat(700));
            sync();
        }
        assertThat(unfilledPages).isEmpty();
        node.crash();
        assertThat(node.get("k19")).hasSize(700);
    }

    @Test
    void theKeyDirectoryGrowsForManyKeysAndLongOnes() throws IOException {
        useSegmentsOf(1 << 20);
        IntFunction<String> key = i -> i + "k".repeat(i % 1000 == 0 ? 200_000 : i % 100 == 0 ? 1000 : 20);
        for (int i = 0; i < 40_000; i++) {
            node.put(key.apply(i), "v" + i);
            int earlier = i / 2;
            if (i % 4 == 2) node.write(batch -> batch.remove(0, bytes(key.apply(earlier))));
        }
        for (int pass = 0; pass < 2; pass++) {
            Set<Bytes> keys = new HashSet<>();
            node.store.forEachObject(
                    0, (found, hash) -> assertThat(keys.add(found)).isTrue());
            assertThat(keys).hasSize(30_000);
            for (int i = 0; i < 40_000; i++) {
                assertThat(node.get(key.apply(i))).isEqualTo(i < 20_000 && i % 2 == 1 ? null : "v" + i);
            }
            node.restart(layout -> {});
        }
    }

    @Test
    void largeValuesAndBatchesSurviveACrashAndCompaction() throws IOException {
        byte[] value = new byte[20 << 20];
        new Random(1).nextBytes(value);
        node.write(batch -> {
            batch.put(0, bytes("big"), Bytes.wrap(value), 1, true);
            for (int i = 0; i < 100_000; i++) batch.putRow(bytes("r" + (100_000 + i)), bytes("v"));
        });
        node.write(batch -> batch.deleteRows(bytes("r100001"), bytes("r199999")));
        sync();
        node.crash();
        node.compact();
        assertThat(node.store.get(0, bytes("big"))).isEqualTo(Bytes.wrap(value));
        assertThat(rows(node.store)).containsExactly("r100000=v", "r199999=v");
    }

    @Test
    void theLogLevelsOffUnderOverwritesRemovalsAndRows() throws IOException {
        useSegmentsOf(64 << 10);
        Random random = new Random(1);
        for (int i = 0; i < 10_000; i++) {
            node.put("k" + (i < 1000 ? i : random.nextInt(1000)), "v".repeat(500));
            Bytes passing = bytes("passing" + i);
            node.write(batch -> batch.put(1, passing, passing, 1, false));
            node.write(batch -> batch.remove(1, passing));
            node.write(batch -> batch.putRow(bytes("row"), passing));
        }
        sync();
        long live = node.store.statistics().liveBytes();
        node.loop.runUntil(() -> Disk.bytesUnder(node.layout.log()) < 2 * live + (64 << 10));
        node.crash();
        assertThat(node.store.statistics().liveBytes()).isEqualTo(live);
        assertThat(rows(node.store)).containsExactly("row=passing9999");
        assertThat(node.store.damageCount()).isZero();
    }

    @Test
    void aCompactedSegmentBecomesASpareOfZeroesUnlessItHasASecondName() throws IOException {
        Layout layout = new Layout(Files.createTempDirectory(directory, "space"));
        Files.createDirectory(layout.log());
        SpaceKeeper space = new SpaceKeeper(layout, new Disk(), 4096);
        Path linked = Files.writeString(layout.segment(1), "copied");
        Files.createLink(directory.resolve("copy"), linked);
        Path oversized = Files.writeString(layout.segment(2), "x".repeat(5000));
        Object reused = Files.getAttribute(oversized, "fileKey");

        space.offer(linked);
        space.offer(oversized);
        space.check();

        assertThat(linked).hasContent("copied");
        assertThat(layout.spare()).hasBinaryContent(new byte[4096]);
        assertThat(Files.getAttribute(layout.spare(), "fileKey")).isEqualTo(reused);
    }

    @Test
    void anOrderedCompactionLeavesNoDeletedValueInAnyFile() throws IOException {
        node.put("doomed", "a secret");
        node.write(batch -> batch.remove(0, bytes("doomed")));
        node.compact();
        assertThat(node.layout.worn()).doesNotExist();
        node.store.close();

        for (Path file : Disk.list(node.layout.log()))
            assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("a secret");
    }

    @Test
    void anOrderedCompactionOfColdDataGoesOnReclaimingNewGarbage() throws IOException {
        int segmentBytes = 64 << 10;
        useSegmentsOf(segmentBytes);
        for (int i = 0; i < 1200; i++) node.put("cold" + i, "v".repeat(1000));
        sync();
        long live = node.store.statistics().liveBytes();

        // Two segments of garbage follow each step of copying, however fast the machine is.
        var done = node.store.compactNow();
        long[] seen = {node.store.statistics().bytesAppended(), 0};
        node.loop.runUntil(() -> {
            StoreStatistics now = node.store.statistics();
            seen[1] = Math.max(seen[1], now.logBytes());
            if (now.bytesAppended() > seen[0])
                for (int i = 0; i < 2; i++) node.put("hot", "v".repeat(segmentBytes - 100));
            seen[0] = node.store.statistics().bytesAppended();
            return done.isDone();
        });
        assertThat(seen[1]).as("the log at its largest").isLessThan(2 * live);
    }

    @Test
    void segmentsOfNothingButGarbageGoThoughTheAllowanceHasRoom() throws IOException {
        String segmentful = "v".repeat(4000);
        for (int i = 0; i < 100; i++) node.put("cold" + i, segmentful);
        for (int i = 0; i < 40; i++) node.put("hot", segmentful + i);
        sync();

        node.loop.runUntil(() -> node.store.statistics().logBytes() < 110 * 4096);

        assertThat(node.get("hot")).isEqualTo(segmentful + 39);
        assertThat(node.get("cold0")).isEqualTo(segmentful);
    }

    /** basho/bitcask#82. */
    @Test
    void aRemovalOutlivesTheOlderRecordWhenOnlyItsOwnSegmentIsCompacted() throws IOException {
        node.put("doomed", "v");
        node.put("cold", "c".repeat(3900));
        node.write(batch -> {
            batch.remove(0, bytes("doomed"));
            batch.put(0, bytes("hot"), bytes("h".repeat(20_000)), 1, false);
        });
        node.put("hot", "h");
        sync();
        node.loop.runUntil(() -> !Files.exists(node.layout.segment(2)));
        assertThat(node.layout.segment(1)).exists();
        node.crash();
        assertThat(node.get("doomed")).isNull();
        assertThat(node.get("cold")).hasSize(3900);
    }
}
