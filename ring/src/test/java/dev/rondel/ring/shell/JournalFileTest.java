package dev.rondel.ring.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalFileTest {
    private static final int SEAL_BYTES = 12;

    @TempDir
    Path directory;

    private Path path;
    private byte[] withOne;
    private byte[] withTwo;

    @BeforeEach
    void writeTwoRecords() throws IOException {
        path = directory.resolve("journal");
        reopenAndAppend("one");
        withOne = Files.readAllBytes(path);
        reopenAndAppend("two");
        withTwo = Files.readAllBytes(path);
    }

    @Test
    void aWriteTornAnywhereIsCut() throws IOException {
        for (int kept = withOne.length; kept < withTwo.length; kept++) {
            List<String> whole = kept < withTwo.length - SEAL_BYTES ? List.of("one") : List.of("one", "two");
            for (int zeroedUpTo : new int[] {kept, withTwo.length}) {
                Files.write(path, Arrays.copyOf(Arrays.copyOf(withTwo, kept), zeroedUpTo));

                assertThat(reopenAndAppend("next")).isEqualTo(whole);
                assertThat(reopenAndAppend("last")).hasSize(whole.size() + 1).endsWith("next");
                assertThat(directory.toFile().list()).containsExactly("journal");
            }
        }
    }

    @Test
    void aFlippedBitInAnyAcknowledgedRecordSetsTheFileAside() throws IOException {
        for (int position = 0; position < withTwo.length - SEAL_BYTES; position += 3) {
            byte[] damaged = withTwo.clone();
            damaged[position] ^= 0x10;
            Files.write(path, damaged);

            assertThat(reopenAndAppend("fresh")).isEmpty();
            assertThat(reopenAndAppend("last")).containsExactly("fresh");
            try (Stream<Path> files = Files.list(directory)) {
                Path aside = files.filter(file -> !file.equals(path)).findAny().orElseThrow();
                assertThat(aside).hasBinaryContent(damaged);
                Files.delete(aside);
            }
        }
    }

    private List<String> reopenAndAppend(String record) throws IOException {
        List<String> replayed = new ArrayList<>();
        try (JournalFile file = new JournalFile(path, bytes -> replayed.add(bytes.toUtf8()))) {
            file.append(Bytes.utf8(record));
        }
        return replayed;
    }
}
