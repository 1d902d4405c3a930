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
import java.util.function.BooleanSupplier;

/** Background work that a cluster has been given. */
final class Chore {
    private static final Executor OWN_THREAD = task -> new Thread(task).start();
    private static final Duration LIMIT = Duration.ofMinutes(10);

    private final BooleanSupplier isUnderWay;

    private Chore(BooleanSupplier isUnderWay) {
        this.isUnderWay = isUnderWay;
    }

    /** The answer may cost the nodes milliseconds, so it is not to be asked for while they are measured. */
    boolean isUnderWay() {
        return isUnderWay.getAsBoolean();
    }

    void awaitEnd() {
        Patience.await("the end of the background work").atMost(LIMIT).until(() -> !isUnderWay());
    }

    /** Of the {@code writes} that were made while the last node was cut off, which keeps its JVM warm. */
    static Chore handoff(Cluster cluster, Runnable writes) throws IOException {
        cluster.control("partition", Integer.toString(cluster.nodes().size()));
        writes.run();
        cluster.control("heal");
        return new Chore(() -> cluster.nodes().stream().anyMatch(Chore::owesHandoff));
    }

    /** Of all garbage on every node, with that of the {@code overwrites}. */
    static Chore compaction(Cluster cluster, Runnable overwrites) {
        overwrites.run();
        CompletableFuture<?> all = CompletableFuture.allOf(cluster.nodes().stream()
                .map(node -> CompletableFuture.runAsync(() -> compact(node), OWN_THREAD))
                .toArray(CompletableFuture<?>[]::new));
        return new Chore(() -> all.thenApply(_ -> false).getNow(true));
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
