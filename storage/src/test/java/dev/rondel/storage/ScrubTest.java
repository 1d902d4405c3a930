package dev.rondel.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScrubTest {
    @TempDir
    Path directory;

    @Test
    void aFlippedBitInTheLogIsFoundWithNoRead() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.put("kept", "sound");
            node.put("lost", "rotting");
            scrub(node);
            assertThat(node.store.damageCount()).isZero();

            Fixture.flip(node.layout, "rotting");
            scrub(node);
            assertThat(node.store.damageCount()).isPositive();
            assertThat(node.store.hash(0, Fixture.bytes("lost"))).isZero();
            assertThat(node.get("kept")).isEqualTo("sound");
        }
    }

    @Test
    void aFlippedBitInTheRowsIsFoundWithNoRead() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.put("kept", "sound");
            node.putWithRow("lost", "rotting");
            node.compact();
            scrub(node);
            assertThat(node.store.damageCount()).isZero();

            for (Path file : Disk.list(node.layout.rows())) {
                if (file.toString().endsWith(".sst")) Fixture.flip(file, 10);
            }
            scrub(node);
            assertThat(node.store.damageCount()).isPositive();
            assertThat(node.store.hash(0, Fixture.bytes("lost"))).isZero();
            assertThat(node.get("kept")).isEqualTo("sound");
        }
    }

    private static void scrub(Fixture node) {
        AtomicBoolean done = new AtomicBoolean();
        node.store.scrub(true, () -> done.set(true));
        node.loop.runUntil(done::get);
    }
}
