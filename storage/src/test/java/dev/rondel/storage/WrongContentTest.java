package dev.rondel.storage;

import static dev.rondel.storage.Fixture.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files whose checksums are right, but which this release cannot have written together. */
class WrongContentTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(ints = {-1, -24, 2, Integer.MAX_VALUE})
    void aRecordWhoseEntriesDoNotFillItIsDamage(int keyBytes) throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.put("k", "");
            node.restart(layout -> {
                ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(layout.segment(1)));
                int record = CheckedFile.PREAMBLE_BYTES + LogFormat.RECORD_OVERHEAD;
                int body = record + LogFormat.HEADER_BYTES;
                int length = file.getInt(record + 1);
                file.putInt(body + 3, keyBytes).putInt(body + length, LogFormat.crc(file.slice(body, length)));
                Files.write(layout.segment(1), file.array());
                Files.delete(layout.keys());
            });
            assertThat(node.get("k")).isNull();
            assertThat(node.store.damageCount()).isPositive();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, Integer.MAX_VALUE})
    void aHintOfAnImpossibleSizeIsRefusedByItsFilesName(int size) throws IOException {
        Layout layout = new Layout(directory);
        Files.createDirectories(layout.log());
        Location location = new Location(LogFormat.address(1, 29), size, 1, false);
        new Summary(100, 0, List.of(new Hint(0, bytes("k"), location))).write(layout.hints(1));

        assertThatThrownBy(() -> Summary.read(layout, 1))
                .hasMessageContaining(layout.hints(1) + " has a right checksum but wrong content");
    }

    @Test
    void theStoreStartsWhenASegmentIsLostWithTheManifest() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.put("lost", "v");
            node.restart(layout -> {});
            node.put("kept", "v");
            node.restart(layout -> {
                Files.delete(layout.manifest());
                Files.delete(layout.segment(1));
            });
            assertThat(node.get("lost")).isNull();
            assertThat(node.get("kept")).isEqualTo("v");
        }
    }

    @Test
    void rowsThatALaterReleaseWroteAreNotSetAsideAsDamaged() throws IOException {
        try (Fixture node = new Fixture(directory)) {
            node.putWithRow("k", "v");
            assertThatThrownBy(() -> node.restart(layout -> {
                        Files.write(layout.manifest(), CheckedFile.preamble(CheckedFile.FORMAT_VERSION + 1));
                        Files.writeString(layout.rows().resolve("CURRENT"), "unreadable to this release");
                    }))
                    .hasMessageContaining("manifest has format version");
            assertThat(node.layout.root().resolve("damaged")).doesNotExist();
        }
    }
}
