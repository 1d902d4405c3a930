package dev.rondel.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IntervalSyncTest {
    @Test
    void aWriterThatNeedsItsFsyncDoesNotWaitForTheInterval(@TempDir Path directory) throws IOException {
        StoreOptions options = new StoreOptions(StoreOptions.Sync.INTERVAL, Duration.ofDays(1), 1 << 20);
        try (Fixture node = new Fixture(directory, options, new Disk())) {
            for (int i = 0; i < 20; i++) {
                long before = node.store.statistics().fsyncs();
                node.put("key", "value");
                // The log's thread has by then written the record, and gone back to sleep.
                if (i % 2 == 0) node.sync();
                List<Long> fsyncs = new ArrayList<>();
                node.store.whenSynced(
                        durable -> fsyncs.add(durable ? node.store.statistics().fsyncs() : -1));
                node.loop.runUntil(() -> !fsyncs.isEmpty());
                assertThat(fsyncs.get(0)).isGreaterThan(before);
            }
        }
    }
}
