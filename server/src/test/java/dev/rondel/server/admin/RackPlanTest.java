package dev.rondel.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Logbook;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.sim.SimJournal;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.ring.sim.SimNetwork;
import dev.rondel.ring.sim.Simulation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class RackPlanTest {
    private final Simulation simulation = new Simulation(1);
    private final SimNetwork network = new SimNetwork(simulation);

    private final class Node implements Logbook {
        private final NodeId id;
        private final SimJournal journal = new SimJournal();
        private SimLoop loop = new SimLoop(simulation);
        private Bytes page;
        private Cluster cluster;

        Node(String name, String rack) {
            id = NodeId.parse(name + "@host");
            start(rack);
        }

        void start(String rack) {
            loop.crash();
            loop = new SimLoop(simulation);
            cluster = new Cluster(id, 16, loop, network.attach(id, loop), journal.open(loop));
            cluster.describe(rack, 2, this);
            cluster.start();
            simulation.runFor(2000);
        }

        String say(String command) {
            List<Result> results = new ArrayList<>();
            new Admin(cluster, List::of, Map::of, List::of, Assertions::fail)
                    .run(List.of(command.split(" ")), results::add);
            simulation.runFor(2000);
            return results.get(0).text();
        }

        @Override
        public Bytes read() {
            return page;
        }

        @Override
        public void write(Bytes newPage, Consumer<Boolean> whenSettled) {
            page = newPage;
            whenSettled.accept(true);
        }

        @Override
        public long activity() {
            return 0;
        }
    }

    @Test
    void aPlanWarnsOfPoorRacksAndAChangedRackIsPlannedFor() {
        Node a = new Node("a", "r1");
        Node d = new Node("d", "r2");
        for (Node node : List.of(new Node("b", "r1"), new Node("c", "r2"), d)) node.say("cluster join a@host");
        assertThat(a.say("cluster plan")).contains("WARNING: with fewer racks (2) than n_val (3)");
        a.say("cluster commit");
        assertThat(a.say("cluster plan")).isEqualTo("There are no staged changes");

        d.start("r3");
        assertThat(a.say("cluster plan"))
                .contains("change-rack    'd@host' to 'r3'", "nodes hold from 8 to 16 vnodes")
                .doesNotContain("fewer racks");
        a.say("cluster commit");
        assertThat(a.cluster.state().ring().vnodeCount(d.id, 3)).isEqualTo(16);
        assertThat(a.say("cluster status")).containsPattern("d@host .* r3");
    }
}
