package dev.rondel.lab.compare;

import dev.rondel.lab.process.Checkout;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Fetches the peers from their registries, once, into {@code lab/target}. */
final class Downloads {
    /** An installed Cassandra: a directory of jars, the one that is its agent, and its hints to the JIT compiler. */
    record Cassandra(Path jars, Path agent, Path compilerHints) {}

    private Downloads() {}

    /** From PATH, or else from conda-forge. */
    static Path etcd() throws IOException {
        Optional<Path> found = onPath("etcd");
        return found.isPresent() ? found.get() : fromConda("etcd=3.4.16", "etcd", "put etcd on PATH");
    }

    /** Cassandra 5.0 runs on no Java after 17. */
    static Path javaForCassandra() throws IOException {
        String home = System.getenv("CASSANDRA_JAVA_HOME");
        return home != null
                ? Path.of(home, "bin/java")
                : fromConda("openjdk=17", "java", "set CASSANDRA_JAVA_HOME to a JDK 17");
    }

    private static Path fromConda(String spec, String program, String alternative) throws IOException {
        Path home = Checkout.resolve("lab/target/" + program);
        Path executable = home.resolve("bin/" + program);
        if (Files.isExecutable(executable)) return executable;
        if (onPath("micromamba").isEmpty())
            throw new IOException(alternative + ", or install micromamba so that it can be fetched from conda-forge");
        run("micromamba", "create", "-qy", "-p", home, "--override-channels", "-c", "conda-forge", spec);
        return executable;
    }

    /** From Maven Central, in the version that {@code lab/cassandra/pom.xml} names. */
    static Cassandra cassandra() throws IOException {
        Path jars = Checkout.resolve("lab/target/cassandra");
        Path hints = jars.resolve("hotspot_compiler");
        if (Files.notExists(hints)) {
            Path pom = Checkout.resolve("lab/cassandra/pom.xml");
            String copy = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies";
            run("mvn", "-B", "-q", "-f", pom, "-DoutputDirectory=" + jars, copy);
            try (FileSystem server = FileSystems.newFileSystem(jar(jars, "cassandra-all"))) {
                Files.copy(server.getPath("META-INF/hotspot_compiler"), hints);
            }
        }
        return new Cassandra(jars, jar(jars, "jamm"), hints);
    }

    private static Path jar(Path directory, String artifact) throws IOException {
        try (var matches = Files.newDirectoryStream(directory, artifact + "-*.jar")) {
            return matches.iterator().next();
        }
    }

    private static Optional<Path> onPath(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, program))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    /** With no time limit, as a download takes what it takes. */
    private static void run(Object... words) throws IOException {
        var command = Stream.of(words).map(Object::toString).toList();
        Process process = new ProcessBuilder(command).inheritIO().start();
        if (process.onExit().join().exitValue() != 0) throw new IOException("failed: " + String.join(" ", command));
    }
}
