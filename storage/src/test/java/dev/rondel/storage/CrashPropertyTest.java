package dev.rondel.storage;

import static dev.rondel.storage.Fixture.bytes;
import static dev.rondel.storage.Fixture.rows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Random writes, compactions, restarts and crashes, checked against the in-memory store. */
class CrashPropertyTest {
    private static final Bytes COUNTER = bytes("batches");
    private static final int SPACES = 3;

    @Property(tries = 6, seed = "82", shrinking = ShrinkingMode.OFF)
    void aCrashLeavesAPrefixThatHoldsEveryDurableBatch(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Path directory = Files.createTempDirectory("rondel-crashes");
        StoreOptions.Sync mode = random.nextBoolean() ? StoreOptions.Sync.ALWAYS : StoreOptions.Sync.INTERVAL;
        MemoryStore model = new MemoryStore();
        try (Fixture node = new Fixture(directory, new StoreOptions(mode, Duration.ofMillis(5), 4096), new Disk())) {
            for (int step = 0; step < 400; step++) {
                int choice = random.nextInt(100);
                if (choice < 85) {
                    Batch batch = randomBatch(random, model.hash(0, COUNTER) + 1);
                    node.store.write(batch);
                    model.write(batch);
                } else if (choice < 96) {
                    node.sync();
                    model.sync();
                } else if (choice == 96) {
                    node.compact();
                    model.sync();
                } else if (choice == 97) {
                    node.restart(layout -> {});
                    model.sync();
                } else {
                    long durable = model.hash(0, COUNTER) - model.unsyncedBatches();
                    node.crash();
                    assertThat(node.store.hash(0, COUNTER)).isGreaterThanOrEqualTo(durable);
                    model.crash((int) (node.store.hash(0, COUNTER) - durable));
                }
                if (choice >= 92) assertThat(contents(node.store)).isEqualTo(contents(model));
                assertThat(node.store.damageCount()).isZero();
            }
        } finally {
            try (Stream<Path> all = Files.walk(directory)) {
                for (Path path : all.sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
            }
        }
    }

    private static Batch randomBatch(Random random, long number) {
        Batch batch = new Batch();
        batch.put(0, COUNTER, Bytes.EMPTY, number, false);
        for (int left = random.nextInt(5); left > 0; left--) {
            Bytes key = randomKey(random);
            Bytes value = bytes(number + "v".repeat(random.nextInt(50) == 0 ? 5000 : random.nextInt(150)));
            switch (random.nextInt(10)) {
                case 0, 1, 2 -> batch.put(random.nextInt(SPACES), key, value, number, random.nextBoolean());
                case 3 -> batch.remove(random.nextInt(SPACES), key);
                case 4 -> batch.deleteRow(key);
                case 5 -> batch.deleteRows(key, randomKey(random));
                default -> batch.putRow(key, value);
            }
        }
        return batch;
    }

    private static Bytes randomKey(Random random) {
        return bytes("k" + random.nextInt(30));
    }

    private static List<Object> contents(Store store) {
        Map<String, List<Object>> objects = new TreeMap<>();
        IntStream.range(0, SPACES)
                .forEach(space -> store.forEachObject(
                        space, (key, hash) -> objects.put(space + "/" + key, List.of(hash, store.get(space, key)))));
        return List.of(objects, rows(store), rows(store, bytes("k15"), bytes("k4"), true));
    }
}
