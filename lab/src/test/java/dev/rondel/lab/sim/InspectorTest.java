package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Dot;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.protocol.Inspector.Place;
import dev.rondel.vnode.protocol.Inspector.State;
import java.util.List;
import org.junit.jupiter.api.Test;

class InspectorTest {
    private final SimCluster sim = new SimCluster(1).form(3);
    private final SimNode a = sim.node(0);

    @Test
    void itShowsAReplicaThatIsBehindAndLeavesItSo() {
        sim.createType("plain");
        Key key = SimCluster.key("plain", "k");
        SimNode late = sim.node(2);
        Bytes vclock = a.client().w(3).put(key, "old").get();
        // Pauses handoff, which would otherwise end the difference.
        sim.change((cluster, reply) ->
                cluster.limitTransfers(sim.nodes().stream().map(SimNode::id).toList(), 0, reply));
        late.crash();
        sim.awaitLinks();
        a.client().put(key, "new", vclock).get();
        assertThat(placeOf(late, key).state()).isEqualTo(State.UNREACHABLE);

        late.restart();
        sim.awaitLinks();
        Place behind = placeOf(late, key);
        Dot old = behind.siblings().get(0).dot();
        assertThat(behind.state()).isEqualTo(State.BEHIND);
        assertThat(behind.hasReplaced(old)).isFalse();
        assertThat(placeOf(a, key).state()).isEqualTo(State.CURRENT);
        assertThat(placeOf(a, key).hasReplaced(old)).isTrue();
        assertThat(late.localSiblings(key)).containsExactly("old");
    }

    @Test
    void itShowsEachShardOfAHashedValue() {
        sim.createType("hashed", "datatype", "set", "placement", "hashed", "shards", 4);
        Key key = SimCluster.key("hashed", "k");
        a.client().w(3).update(key, Kind.SET, Ops.add("member")).get();

        assertThat(inspect(key))
                .hasSize(4 * 3)
                .filteredOn(place -> place.state() != State.ABSENT)
                .extracting(Place::state)
                .containsExactly(State.CURRENT, State.CURRENT, State.CURRENT);
    }

    private Place placeOf(SimNode node, Key key) {
        return inspect(key).stream()
                .filter(place -> place.node().equals(node.id()))
                .findFirst()
                .orElseThrow();
    }

    private List<Place> inspect(Key key) {
        return a.client()
                .<List<Place>>request(reply -> a.data().inspector().inspect(a.idOf(key), reply::ok))
                .get();
    }
}
