package dev.rondel.storage;

import static dev.rondel.storage.Fixture.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class DamageTest {
    private static final int KEYS = 16;
    private static final String PADDING = ".".repeat(60);

    @TempDir
    Path directory;

    enum Harm {
        TRUNCATE,
        ZERO,
        FLIP,
        DELETE;

        void apply(Path file) throws IOException {
            byte[] content = Files.readAllBytes(file);
            switch (this) {
                case TRUNCATE -> Files.write(file, Arrays.copyOf(content, content.length / 3));
                case ZERO -> Files.write(file, new byte[content.length]);
                case FLIP -> Fixture.flip(file, content.length / 3);
                case DELETE -> Files.delete(file);
            }
        }
    }

    static Stream<Arguments> harms() {
        List<String> files = List.of(
                "log/.*log", "log/.*hint", "manifest|keys|log/spare", "rows/.*sst", "rows/MANIFEST.*", "rows/CURRENT");
        return files.stream()
                .flatMap(file -> Stream.of(Harm.values())
                        .flatMap(harm -> Stream.of(true, false).map(crash -> Arguments.of(file, harm, crash))));
    }

    /** basho/riak_kv#1120. */
    @ParameterizedTest
    @MethodSource("harms")
    void theStoreStartsServesNothingWrongAndHeals(String files, Harm harm, boolean crash) throws IOException {
        try (Fixture node = new Fixture(directory)) {
            writeAll(node, "old");
            node.compact();
            writeAll(node, "new");
            node.sync();
            node.loop.runUntil(() -> Fixture.hasHints(node.layout));
            Fixture.Meddling meddling = layout -> {
                List<Path> chosen = Fixture.files(layout.root()).stream()
                        .filter(file -> file.toString().matches(files))
                        .toList();
                assertThat(chosen).isNotEmpty();
                for (Path file : chosen) harm.apply(layout.root().resolve(file));
            };
            if (crash) node.crash(meddling);
            else node.restart(meddling);

            int plain = countCurrent(node, "plain");
            int owners = countCurrent(node, "owner");
            if (plain + owners < 2 * KEYS) assertThat(node.store.damageCount()).isPositive();
            if (!files.equals("log/.*log")) assertThat(plain).isEqualTo(KEYS);
            if (!files.equals("log/.*log") && !files.startsWith("rows"))
                assertThat(owners).isEqualTo(KEYS);

            node.store.damageNoted();
            writeAll(node, "new");
            node.compact();
            node.crash();
            assertThat(countCurrent(node, "plain") + countCurrent(node, "owner"))
                    .isEqualTo(2 * KEYS);
            assertThat(node.store.damageCount()).isZero();
        }
    }

    private static void writeAll(Fixture node, String version) {
        for (int i = 0; i < KEYS; i++) {
            node.put("plain" + i, version + i + PADDING);
            node.putWithRow("owner" + i, version + i + PADDING);
        }
    }

    /** Checks that each object is absent or a version once written, and matches its row if it owns one. */
    private static int countCurrent(Fixture node, String kind) {
        int current = 0;
        for (int i = 0; i < KEYS; i++) {
            try {
                String value = node.get(kind + i);
                assertThat(value).isIn(null, "old" + i + PADDING, "new" + i + PADDING);
                if (value == null) continue;
                if (kind.equals("owner"))
                    assertThat(node.store.row(bytes(kind + i))).isEqualTo(bytes(value));
                if (value.startsWith("new")) current++;
            } catch (DamagedException e) {
                assertThat(node.get(kind + i)).isNull();
            }
        }
        return current;
    }

    @Test
    void aTornTailIsNotDamageEvenIfLaterRecordsOfItsGroupReachedTheDisk() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.putWithRow("safe", "v");
            node.sync();
            node.crash(copy -> {
                try (Segment segment = new Segment(1, copy.segment(1))) {
                    segment.open();
                    appendGroup(segment, "torn", "after");
                }
                Fixture.flip(copy, "torn");
            });
            assertThat(node.get("safe")).isEqualTo("v");
            assertThat(node.get("torn")).isNull();
            assertThat(node.get("after")).isNull();
            assertThat(node.store.damageCount()).isZero();
        }
    }

    private static void appendGroup(Segment segment, String... keys) throws IOException {
        try (SegmentScan scan = new SegmentScan(segment)) {
            segment.length = scan.summary().length();
        }
        List<RecordWriter.Pending> group = new ArrayList<>();
        long address = segment.end();
        for (String key : keys) {
            List<Batch.Change> changes = List.of(new Batch.Put(0, bytes(key), bytes("v"), 1, false));
            group.add(new RecordWriter.Pending(segment, address, LogFormat.recordBytes(changes), changes));
            address += LogFormat.recordBytes(changes);
        }
        new RecordWriter(new Disk()).write(group, segment.end());
    }

    @Test
    void damageInTheMiddleKeepsLaterRecordsAndDropsTheOwnersOfRows() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.putWithRow("owner", "first");
            node.putWithRow("owner", "second");
            node.sync();
            node.put("later", "v");
            node.sync();
            node.crash(layout -> Fixture.flip(layout, "second"));
            assertThat(node.store.damageCount()).isPositive();
            assertThat(node.get("later")).isEqualTo("v");
            assertThat(node.get("owner")).isNull();

            node.putWithRow("fresh", "v");
            node.sync();
            node.crash();
            assertThat(node.get("owner")).isNull();
            assertThat(node.get("fresh")).isEqualTo("v");
        }
    }

    @Test
    void damageFoundAtAStartCountsAgainAtEachUntilItIsNoted() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.put("key", "damaged");
            node.sync();
            node.put("later", "v");
            node.sync();
            node.crash(layout -> Fixture.flip(layout, "damaged"));
            node.compact();

            node.restart(_ -> {});
            assertThat(node.store.damageCount()).isPositive();
            node.store.damageNoted();
            node.sync();
            node.restart(_ -> {});
            assertThat(node.store.damageCount()).isZero();
        }
    }

    @Test
    void damageToTheLastWriteIsNotTakenForATornTailOnceWritesHavePaused() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.put("key", "precious");
            long written = node.store.statistics().bytesAppended();
            node.loop.runUntil(() -> node.store.statistics().bytesAppended() > written);
            node.sync();
            node.crash(layout -> Fixture.flip(layout, "precious"));
            assertThat(node.store.damageCount()).isPositive();
        }
    }

    @Test
    void lostRowsAreRebuiltIfTheLogStillHoldsThem() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.putWithRow("owner", "v");
            node.restart(layout -> Files.delete(layout.rows().resolve("CURRENT")));
            assertThat(node.get("owner")).isEqualTo("v");
            assertThat(node.store.row(bytes("owner"))).isEqualTo(bytes("v"));
        }
    }

    @Test
    void aDamagedBlockOfRowsDropsTheirOwnersAndIsKeptForSalvage() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.put("plain", "v");
            node.putWithRow("owner", "v");
            node.write(batch -> IntStream.range(0, 20_000).forEach(i -> batch.putRow(bytes("r" + i), bytes("v" + i))));
            node.restart(layout -> {
                for (Path file : Disk.list(layout.rows())) {
                    if (file.toString().endsWith(".sst")) Fixture.flip(file, Files.size(file) / 2);
                }
            });
            Store.Snapshot snapshot = node.store.snapshot();
            assertThatThrownBy(() -> Fixture.rows(node.store)).isInstanceOf(DamagedException.class);
            assertThatThrownBy(() -> snapshot.row(bytes("r1"))).isInstanceOf(ClosedRowsException.class);
            assertThat(node.store.damageCount()).isOne();
            assertThat(node.layout.root().resolve("damaged")).isNotEmptyDirectory();

            node.putWithRow("fresh", "v");
            node.sync();
            node.crash();
            assertThat(node.get("owner")).isNull();
            assertThat(node.get("plain")).isEqualTo("v");
            assertThat(node.get("fresh")).isEqualTo("v");
            assertThat(Fixture.rows(node.store)).containsExactly("fresh=v");
        }
    }
}
