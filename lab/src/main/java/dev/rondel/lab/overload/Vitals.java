package dev.rondel.lab.overload;

import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What can be seen of a cluster's health from outside, on Linux. */
record Vitals(Cluster cluster) {
    /** Of all nodes together, without the JIT compiler, whose work has nothing to do with the load. */
    double cpuSeconds() throws IOException {
        long nanos = 0;
        for (NodeProcess node : cluster.nodes()) {
            try (Stream<Path> threads =
                    Files.list(Path.of("/proc/" + node.process().pid(), "task"))) {
                for (Path thread : threads.toList()) nanos += cpuNanos(thread);
            }
        }
        return nanos / 1e9;
    }

    private static long cpuNanos(Path thread) {
        try {
            if (Files.readString(thread.resolve("comm")).contains("Compiler")) return 0;
            return Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
        } catch (IOException ended) {
            return 0;
        }
    }

    /** The first node's resident memory. */
    long residentMegabytes() throws IOException {
        try (Stream<String> status =
                Files.lines(Path.of("/proc/" + cluster.node(1).process().pid(), "status"))) {
            String line =
                    status.filter(each -> each.startsWith("VmRSS:")).findFirst().orElseThrow();
            return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
        }
    }

    /** Throws if a node has ended, or has logged a lack of heap or of direct memory. */
    void requireSound() throws IOException {
        for (NodeProcess node : cluster.nodes()) {
            if (!node.isRunning()) throw new IllegalStateException(node.directory() + " has ended");
            try (Stream<Path> logs = Files.list(node.directory().resolve("log"))) {
                for (Path log : logs.toList()) {
                    if (Files.readString(log, StandardCharsets.ISO_8859_1).contains("MemoryError"))
                        throw new IllegalStateException("a node ran out of memory; see " + log);
                }
            }
        }
    }
}
