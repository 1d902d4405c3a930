package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.Quorums;
import dev.rondel.tools.bench.Verdict;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class CrashIT {
    @Test
    void killingOneNodeUnderLoadLosesNoAcknowledgedWrite(Cluster cluster) throws IOException {
        try (Load load = new Load(cluster.nodes())) {
            load.awaitProgress();
            cluster.node(1).kill();
            load.awaitProgress();
            cluster.node(1).start();
            load.awaitProgress();

            assertThat(load.stop().errors())
                    .as("only requests under way on the killed node fail")
                    .containsOnlyKeys("connection lost");
            assertThat(load.check()).allMatch(verdict -> verdict.passed() && verdict.retried() == 0);
        }
    }

    @Test
    void killingAllNodesUnderLoadLosesNoAcknowledgedWrite(Cluster cluster) throws IOException {
        try (Load load = new Load(cluster.nodes())) {
            load.awaitProgress();
            cluster.killAll();
            load.stop();

            cluster.runDev();

            assertThat(load.check()).allMatch(Verdict::passed);
        }
    }

    @Test
    void aNodeWhoseJournalTakesNoWritesStopsOnceTheClusterMovesOn(Cluster cluster) throws Exception {
        NodeProcess crippled = cluster.node(3);
        ProcessHandle process = crippled.process();
        assertThat(new ProcessBuilder("prlimit", "--fsize=1", "--pid", Long.toString(process.pid()))
                        .start()
                        .waitFor())
                .isZero();

        assertThat(cluster.node(1).admin("bucket-type", "create", "made-without-three"))
                .contains("created");
        Patience.await("node 3 to stop").until(() -> !process.isAlive());
        assertThat(crippled.directory().resolve("rondel.pid"))
                .as("an orderly exit removes it")
                .doesNotExist();

        cluster.heal();
        Patience.await("node 3 to catch up")
                .until(() -> crippled.admin("bucket-type", "list").contains("made-without-three"));
    }

    @Test
    void nodesRestartInAnyOrderWhileAnotherIsDown(Cluster cluster) throws IOException {
        TestBucket bucket = new TestBucket();
        TestBucket.put(
                cluster.node(1), bucket.putRequest("old", TestBucket.bytes("v")).setDw(Quorums.ALL));
        cluster.node(1).stop();
        cluster.node(2).kill();
        cluster.node(3).stop();

        cluster.node(3).start();
        assertThat(bucket.values(cluster.node(3), "old")).containsExactly("v");
        bucket.put(cluster.node(3), "alone", "v");

        cluster.node(2).start();
        Patience.await("nodes 2 and 3 to find each other")
                .ignoreExceptionsInstanceOf(ErrorReplyException.class)
                .until(
                        () -> TestBucket.values(
                                cluster.node(2), bucket.getRequest("alone").setPr(2)),
                        List.of("v")::equals);
        assertThat(cluster.node(2).admin("bucket-type", "create", "made-by-two"))
                .contains("created");

        cluster.heal();
        assertThat(TestBucket.values(cluster.node(1), bucket.getRequest("alone").setPr(3)))
                .containsExactly("v");
        assertThat(cluster.node(1).admin("bucket-type", "list")).contains("made-by-two");
    }
}
