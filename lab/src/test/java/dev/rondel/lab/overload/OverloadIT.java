package dev.rondel.lab.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.overload.Crowd.Shape;
import dev.rondel.lab.process.CappedNode;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import dev.rondel.pb.Connection;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What {@code lab/overload} shows apart from speed: a node on a capped heap sheds, goes on serving, and recovers. */
@ExtendWith(CappedNode.class)
class OverloadIT {
    private NodeProcess node;
    private Vitals vitals;

    @BeforeEach
    void attach(Cluster cluster) {
        node = cluster.node(1);
        vitals = new Vitals(cluster);
    }

    @AfterEach
    void recovers() throws IOException {
        // The question itself holds a little.
        Patience.await("all memory to be given back")
                .until(() -> node.stat("request_bytes_active") < 1024 && node.stat("requests_active") == 0);
        try (Connection connection = node.connect()) {
            connection.put(Requests.put("after", Stallers.LARGE_BYTES));
            assertThat(connection
                            .get(Requests.get("after"))
                            .getContent(0)
                            .getValue()
                            .size())
                    .isEqualTo(Stallers.LARGE_BYTES);
        }
        vitals.requireSound();
    }

    @Test
    void aFloodIsPartlyRefused() {
        shedsAndServes(Shape.flatOut(1000, 128), Requests.mixed(1000));
    }

    @Test
    void writesToAHotTransactionalKeyArePartlyRefused() {
        shedsAndServes(Shape.flatOut(500, 1), Requests.transactionalPut());
    }

    @Test
    void stalledClientsAreClosedWhileOthersAreServed() throws IOException {
        Stallers.prepare(node);
        try (Stallers _ = new Stallers(node);
                Crowd crowd = new Crowd(node.pb(), Shape.flatOut(4, 1), Requests.mixed(10))) {
            Patience.await("stalled clients to be closed")
                    .until(() -> node.stat("stalled_connections_closed_total") > 0
                            && crowd.counts().served() > 0);
            assertThat(crowd.counts().failed()).isZero();
        }
    }

    private void shedsAndServes(Shape shape, List<byte[]> requests) {
        try (Crowd crowd = new Crowd(node.pb(), shape, requests)) {
            Patience.await("a refusal").until(() -> crowd.counts().refused() > 0);
            long served = crowd.counts().served();
            Patience.await("more to be served").until(() -> crowd.counts().served() > served);
            assertThat(crowd.counts().failed()).isZero();
        }
    }
}
