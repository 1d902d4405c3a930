package dev.rondel.lab.soak;

import dev.rondel.lab.process.Child;
import dev.rondel.lab.process.NodeProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a node could leak, measured from outside it. */
enum Resource {
    HEAP("KB of heap after GC", 1024),
    THREADS("threads", 3),
    FILES("open files", 5),
    DISK("KB of disk", 2048);

    final String unit;

    /** A rise that is noise however small the level. */
    final long slack;

    Resource(String unit, long slack) {
        this.unit = unit;
        this.slack = slack;
    }

    long measure(NodeProcess node) throws IOException {
        return switch (this) {
            case HEAP -> liveHeapBytes(node) / 1024;
            case THREADS -> entries(node, "task");
            case FILES -> entries(node, "fd");
            case DISK -> bytesUnder(node.directory().resolve("data").toFile()) / 1024;
        };
    }

    /** The histogram comes after a full collection, and stays in the node's directory to show what grew. */
    private static long liveHeapBytes(NodeProcess node) throws IOException {
        Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
        String histogram = Child.run(
                new ProcessBuilder(jcmd.toString(), Long.toString(node.process().pid()), "GC.class_histogram"),
                node.directory().resolve("histograms"));
        Matcher total = Pattern.compile("(?m)^Total +\\d+ +(\\d+)").matcher(histogram);
        if (!total.find()) throw new IOException("jcmd printed no total: " + histogram);
        return Long.parseLong(total.group(1));
    }

    private static long entries(NodeProcess node, String directory) throws IOException {
        try (Stream<Path> entries =
                Files.list(Path.of("/proc", Long.toString(node.process().pid()), directory))) {
            return entries.count();
        }
    }

    /** Unlike {@link Files#walk}, this passes over a file that the node deletes meanwhile. */
    private static long bytesUnder(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Stream.of(children).mapToLong(Resource::bytesUnder).sum();
    }
}
