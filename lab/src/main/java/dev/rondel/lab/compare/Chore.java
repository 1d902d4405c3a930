package dev.rondel.lab.compare;

import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Gives a cluster background work. Each method returns as the work starts, with the future of its end. */
final class Chores {
    private static final Executor OWN_THREAD = task -> new Thread(task).start();
    private static final Duration LIMIT = Duration.ofMinutes(10);

    /** A scrape of the metrics takes milliseconds from the nodes that are being measured. */
    private static final Duration POLL = Duration.ofMillis(500);

    private Chores() {}

    /** Of the {@code writes} that were made while the last node was cut off, which keeps its JVM warm. */
    static CompletableFuture<?> handoff(Cluster cluster, Runnable writes) throws IOException {
        cluster.control("partition", Integer.toString(cluster.nodes().size()));
        writes.run();
        cluster.control("heal");
        return CompletableFuture.runAsync(
                () -> Patience.await("the handoff")
                        .atMost(LIMIT)
                        .pollInterval(POLL)
                        .until(() -> cluster.nodes().stream().noneMatch(Chores::owesHandoff)),
                OWN_THREAD);
    }

    /** Of all garbage on every node, with that of the {@code overwrites}. */
    static CompletableFuture<?> compaction(Cluster cluster, Runnable overwrites) {
        overwrites.run();
        return CompletableFuture.allOf(cluster.nodes().stream()
                .map(node -> CompletableFuture.runAsync(() -> compact(node), OWN_THREAD))
                .toArray(CompletableFuture<?>[]::new));
    }

    /** By the metrics, as {@code transfers} counts keys on the loop that is being measured. */
    private static boolean owesHandoff(NodeProcess node) {
        try (InputStream metrics = URI.create("http://%s/metrics".formatted(node.httpEndpoint()))
                .toURL()
                .openStream()) {
            return new String(metrics.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("rondel_handoff_targets"))
                    .anyMatch(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))) > 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void compact(NodeProcess node) {
        try {
            node.order("compact");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
