package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the scripts in {@code lab/src/test/node}, which use Basho's Node.js client. */
@ExtendWith(SharedCluster.class)
class NodeClientIT {
    private static final Path SCRIPTS = Checkout.resolve("lab/src/test/node");

    private static Path logs;

    @BeforeAll
    static void installTheClient() throws IOException {
        Programs.require("The tests with Basho's Node.js client need Node.js 18 or later and npm on PATH.", "npm");
        logs = Checkout.scratch("node-client");
        Child.run(command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"), logs);
    }

    @Test
    void everyOperationWorksAndNoRequestFailsWhileANodeIsKilledAndRestarted(Cluster cluster) throws IOException {
        try (Child load = Child.start(script("outage.js", cluster), logs)) {
            for (Stage stage : Stage.values()) {
                load.awaitLines("round", load.lines("round") + 30);
                stage.enter(cluster);
                assertThat(Child.run(script("operations.js", cluster), logs))
                        .as("at %s", stage)
                        .contains("every operation works");
            }
            load.awaitLines("round", load.lines("round") + 30);

            assertThat(load.finish()).contains("all acknowledged writes are readable");
        }
    }

    private static ProcessBuilder script(String name, Cluster cluster) {
        return command("node", "--no-deprecation", name, cluster.pbEndpoints());
    }

    private static ProcessBuilder command(String... words) {
        return new ProcessBuilder(words).directory(SCRIPTS.toFile());
    }
}
