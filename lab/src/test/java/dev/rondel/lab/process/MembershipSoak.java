package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.pb.Connection;
import dev.rondel.tools.bench.Measurement;
import dev.rondel.tools.bench.Verdict;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Run by {@code lab/soak-members}. Clients use only the first node, which stays healthy throughout. */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class MembershipSoak {
    private static final int KNOWN_KEYS = 3000;

    private final TestBucket bucket = new TestBucket();
    private NodeProcess first;

    @Test
    void threeNodesGrowToFiveAndShrinkBackAndOneIsReplaced() throws IOException {
        try (Cluster cluster = Cluster.unformed("soak-members", 6)) {
            first = cluster.node(1);
            Cluster.form(cluster.nodes().subList(0, 3));
            createTypes();
            storeKnownKeys();

            AtomicBoolean isOver = new AtomicBoolean();
            CompletableFuture<Long> reads =
                    CompletableFuture.supplyAsync(() -> readKnownKeysUntil(isOver), task -> new Thread(task).start());
            try (Load load = new Load(List.of(first))) {
                load.awaitProgress();
                join(cluster.node(4), cluster.node(5));
                commitAndKill(cluster.node(4), load);
                first.admin("cluster", "leave", cluster.node(2).name());
                first.admin("cluster", "leave", cluster.node(5).name());
                commitAndKill(cluster.node(2), load);
                awaitExit(cluster.node(2), cluster.node(5));
                join(cluster.node(6));
                first.admin(
                        "cluster",
                        "replace",
                        cluster.node(3).name(),
                        cluster.node(6).name());
                commitAndKill(cluster.node(4), load);
                awaitExit(cluster.node(3));

                Measurement measured = load.stop();
                isOver.set(true);
                System.out.printf(
                        "%d operations, failures %s; %d reads with r=1%n",
                        measured.succeeded(), measured.errors(), reads.join());
                Cluster.awaitSettled(List.of(first, cluster.node(4), cluster.node(6)));
                assertThat(load.check()).allMatch(Verdict::passed);
                assertThat(measured.errors()).isEmpty();
            } finally {
                isOver.set(true);
            }
        }
    }

    private void join(NodeProcess... newcomers) throws IOException {
        Cluster.start(List.of(newcomers));
        for (NodeProcess node : newcomers) node.admin("cluster", "join", first.name());
    }

    private void commitAndKill(NodeProcess victim, Load load) throws IOException {
        first.admin("cluster", "plan");
        assertThat(first.ask("cluster", "commit").getOk()).isTrue();
        Patience.await("a running transfer")
                .until(() -> first.ask("transfers").getText().contains("running"));
        victim.kill();
        assertThat(first.ask("ring-status").getText()).contains("vnodes are moving");
        load.awaitProgress();
        victim.start();
        Patience.await("the end of the change")
                .until(() -> first.ask("ring-status").getText().contains("No pending changes"));
        load.awaitProgress();
    }

    private static void awaitExit(NodeProcess... leavers) {
        for (NodeProcess node : leavers)
            Patience.await(node.directory() + " to stop").until(() -> !node.isRunning());
    }

    private void createTypes() throws IOException {
        first.createType("plain", "");
        for (String kind : List.of("counter", "set", "map"))
            first.createType(kind + "s", "\"datatype\":\"" + kind + "\"");
    }

    private void storeKnownKeys() throws IOException {
        try (Connection connection = first.connect()) {
            for (int i = 0; i < KNOWN_KEYS; i++)
                connection.put(bucket.putRequest("k" + i, TestBucket.bytes("v"))
                        .setW(3)
                        .build());
        }
    }

    private long readKnownKeysUntil(AtomicBoolean isOver) {
        long reads = 0;
        try (Connection connection = first.connect()) {
            for (; !isOver.get(); reads++) {
                String key = "k" + reads % KNOWN_KEYS;
                assertThat(connection
                                .get(bucket.getRequest(key).setR(1).build())
                                .getContentCount())
                        .as(key)
                        .isEqualTo(1);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return reads;
    }
}
