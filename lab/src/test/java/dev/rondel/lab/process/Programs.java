package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Programs that some tests need, and that a contributor may not have. */
final class Programs {
    private Programs() {}

    /** One of the named programs on PATH. If there is none it skips the test, or in CI fails it, with the message. */
    static Path require(String missing, String... names) {
        Optional<Path> program = Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .flatMap(directory -> Stream.of(names).map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst();
        if ("true".equals(System.getenv("CI"))) assertThat(program).as(missing).isPresent();
        if (program.isEmpty()) System.err.println("SKIPPED. " + missing);
        assumeTrue(program.isPresent(), missing);
        return program.orElseThrow();
    }
}
