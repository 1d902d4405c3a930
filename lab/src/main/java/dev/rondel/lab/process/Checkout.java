package dev.rondel.lab.process;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The source tree under test, which the system property {@code rondel.root} names. */
public final class Checkout {
    private Checkout() {}

    public static Path resolve(String path) {
        return Path.of(requireNonNull(System.getProperty("rondel.root"), "set the system property rondel.root"))
                .resolve(path)
                .normalize();
    }

    /** The command line of {@code bin/rondel} with these arguments. */
    public static ProcessBuilder rondel(String... arguments) {
        return new ProcessBuilder(Stream.concat(Stream.of(resolve("bin/rondel").toString()), Stream.of(arguments))
                .toList());
    }

    /** An empty directory under {@code lab/target/runs}. Its logs outlive the run, until the next of that name. */
    public static Path scratch(String name) throws IOException {
        Path directory = resolve("lab/target/runs").resolve(name);
        delete(directory);
        return Files.createDirectories(directory);
    }

    public static void delete(Path tree) throws IOException {
        if (Files.notExists(tree)) return;
        try (Stream<Path> paths = Files.walk(tree)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
        }
    }
}
