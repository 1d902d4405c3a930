package dev.rondel.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On a cluster whose nodes are not running. */
class DevControlsTest {
    @TempDir
    Path dir;

    private final StringWriter said = new StringWriter();

    @BeforeEach
    void prepare() throws IOException {
        DevLayout.prepare(dir, 3, DevLayoutTest.freeBasePort(), List.of());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            stop 4            | 2 | there is no node 4
            partition 1,2,3   | 2 | a partition needs two sides
            partition 1 1,2   | 2 | node 1 is named twice
            partition one two | 2 | is not a side
            restart 1         | 1 | dev is not running
            """)
    void aMistakeIsExplained(String words, int exitCode, String message) {
        assertThat(run(words)).isEqualTo(exitCode);
        assertThat(said.toString()).contains(message);
    }

    @Test
    void theNodesLeftOutMakeASideAndRunningAgainHeals() throws IOException {
        Path file = dir.resolve("node3/cut-off-from");
        assertThat(run("partition 2")).isZero();
        assertThat(said.toString()).contains("dev2 | dev1, dev3");
        assertThat(file).content().startsWith("dev2@").hasLineCount(1);

        DevLayout.prepare(dir, null, null, List.of());
        assertThat(file).isEmptyFile();
    }

    @Test
    void aProcessThatWasGivenADeadNodesIdIsLeftAlone() throws IOException {
        Process bystander = new ProcessBuilder("sleep", "60").start();
        try {
            Files.writeString(dir.resolve("node1/rondel.pid"), bystander.pid() + "\n");
            assertThat(run("stop 1")).isZero();
            assertThat(said.toString()).contains("was not running");
            assertThat(bystander.isAlive()).isTrue();
        } finally {
            bystander.destroy();
        }
    }

    private int run(String words) {
        PrintWriter writer = new PrintWriter(said, true);
        Stream<String> line = Stream.concat(Stream.of(("dev " + words).split(" ")), Stream.of("--dir", dir.toString()));
        return Rondel.commandLine().setOut(writer).setErr(writer).execute(line.toArray(String[]::new));
    }
}
