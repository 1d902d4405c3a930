package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class DevControlsIT {
    @Test
    void aStoppedNodeIsRestartedAndHandedWhatItMissed() throws Exception {
        try (Cluster cluster = Cluster.dev("controls", 2)) {
            TestBucket bucket = new TestBucket();
            NodeProcess first = cluster.node(1);
            NodeProcess second = cluster.node(2);

            assertThat(cluster.control("stop", "2")).contains("has stopped");
            assertThat(second.isRunning()).isFalse();
            bucket.put(first, "missed", "value");
            awaitLog(first, "Keeping writes for dev2@");

            assertThat(cluster.control("restart", "2")).contains("serves again");
            awaitLog(first, "Handoff to dev2@");
            cluster.control("partition", "1", "2");
            assertThat(TestBucket.values(second, bucket.getRequest("missed").setR(1)))
                    .containsExactly("value");

            assertThat(logOf(first)).containsSubsequence("WARN", "is unreachable", "Keeping writes", "is reachable");
            assertThat(logOf(second))
                    .containsSubsequence("Starting dev2@", "Serving", "Stopping", "Stopped", "Starting dev2@")
                    .doesNotContain("ERROR");
        }
    }

    private static void awaitLog(NodeProcess node, String text) {
        Patience.await("'%s' in the log of %s".formatted(text, node.directory()))
                .until(() -> logOf(node).contains(text));
    }

    private static String logOf(NodeProcess node) throws Exception {
        return Files.readString(node.directory().resolve(Path.of("log", "rondel.log")));
    }
}
