package dev.rondel.lab.history;

import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** The wall clocks of real nodes, changed from outside with libfaketime. */
final class Clocks {
    /** Gives each node, before its first start, a clock of its own. */
    Clocks(Cluster cluster, String libfaketime) throws IOException {
        for (NodeProcess node : cluster.nodes()) {
            skew(node, 0);
            node.environment()
                    .putAll(Map.of(
                            "LD_PRELOAD", libfaketime,
                            "FAKETIME_TIMESTAMP_FILE", clockOf(node).toString(),
                            "FAKETIME_CACHE_DURATION", "1",
                            "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                            // With this workaround on, the JVM's timed waits end at once.
                            "FAKETIME_FORCE_MONOTONIC_FIX", "0"));
        }
    }

    /** The node's clock jumps within a second. */
    void skew(NodeProcess node, long seconds) throws IOException {
        Path draft = Files.writeString(node.directory().resolve("clock.new"), "%+d%n".formatted(seconds));
        Files.move(draft, clockOf(node), StandardCopyOption.ATOMIC_MOVE);
    }

    private static Path clockOf(NodeProcess node) {
        return node.directory().resolve("clock");
    }
}
