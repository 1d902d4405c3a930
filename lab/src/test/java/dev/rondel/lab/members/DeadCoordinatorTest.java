package dev.rondel.lab.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadCoordinatorTest {
    @Test
    void aForwardEndsAsUnknownWhenItsCoordinatorDiesAndIsNotSentAgain() {
        SimCluster sim = new SimCluster(1).form(4);
        sim.createType("plain");
        Key key = SimCluster.key("plain", "k");
        List<SimNode> nodes = sim.preferenceList(key);

        Pending<Bytes> put = nodes.get(3).client().timeout(60_000).put(key, "v");
        sim.await("a replica has the write", () -> nodes.get(1).holds(key));
        nodes.get(0).crash();
        sim.awaitLinks();

        assertThat(put.isAnswered()).isTrue();
        assertThat(put.failure().reason()).isEqualTo(Failure.Reason.TIMEOUT);
        assertThat(nodes.get(3).client().values(key)).containsExactly("v");
    }
}
