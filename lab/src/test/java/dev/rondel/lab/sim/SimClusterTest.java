package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.vnode.Key;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimClusterTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5})
    void aClusterOfAnySizeKeepsWhatItAcknowledgedThroughACrashOfEveryNode(int size) {
        SimCluster sim = new SimCluster(size).form(size);
        sim.createType("sets", "datatype", "set", "composition", "reference");
        Key object = SimCluster.key("default", "k");
        Key set = SimCluster.key("sets", "k");
        sim.node(0).client().put(object, "v").get();
        sim.node(0).client().update(set, Kind.SET, Ops.add("a", "b")).get();

        sim.nodes().forEach(node -> node.crash(0));
        sim.heal();
        sim.awaitAgreement();

        SimNode last = sim.node(size - 1);
        assertThat(last.client().values(object)).containsExactly("v");
        assertThat(last.client().fetch(set, Kind.SET).get().names()).containsExactly("a", "b");
    }

    @Test
    void aWipedNodeIsRefilledWithNoReads() {
        SimCluster sim = new SimCluster(1).form(3);
        Key key = SimCluster.key("default", "k");
        sim.node(0).client().w(3).put(key, "v").get();

        sim.node(2).wipe();
        sim.awaitAgreement();
        sim.awaitConvergence(key);

        assertThat(sim.node(2).localSiblings(key)).containsExactly("v");
    }
}
