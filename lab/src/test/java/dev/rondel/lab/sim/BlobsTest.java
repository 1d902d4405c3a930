package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Key;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BlobsTest {
    /** FIPS 180-4's first example. */
    private final Key key = SimCluster.key("blobs", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");

    private final SimCluster sim = new SimCluster(1, "anti_entropy=passive").form(5);
    private List<SimNode> nodes;

    @BeforeEach
    void createType() {
        sim.createType("blobs", "immutable", true);
        nodes = sim.preferenceList(key);
    }

    @Test
    void onlyTheContentOfAKeyCanBePutUnderIt() {
        SimClient client = nodes.get(0).client();

        assertThat(client.put(key, "abd").failure().message()).contains("must be the SHA-256");
        assertThat(client.update(key, Kind.COUNTER, Ops.increment(1)).failure().message())
                .contains("immutable");
        assertThat(client.get(key).get().siblings()).isEmpty();
    }

    @Test
    void puttingAgainMakesNoSiblingEvenAcrossAPartition() {
        sim.isolate(nodes.get(0));
        sim.awaitLinks();
        for (int i = 0; i < 3; i++)
            for (SimNode node : nodes) node.client().put(key, "abc").get();
        sim.heal();
        sim.awaitHandoff();

        for (SimNode node : nodes) assertThat(node.client().values(key)).containsExactly("abc");
        nodes.get(0).client().w(3).put(key, "abc").get();
        assertThat(nodes.get(1).localSiblings(key)).containsExactly("abc");
    }

    @Test
    void aReplicaThatHasTheBlobAnswersAlone() {
        nodes.get(0).client().w(3).put(key, "abc").get();

        assertThat(nodes.get(1).client().r(3).values(key)).containsExactly("abc");
        assertThat(sim.total(Counts.Event.VNODE_GETS)).isEqualTo(1);
    }

    @Test
    void aBlobOnOneSlowPrimaryIsFound() {
        nodes.get(0).client().nVal(1).put(key, "abc").get();
        sim.network().delay(nodes.get(0).id(), nodes.get(1).id(), 500);

        assertThat(nodes.get(1).client().values(key)).containsExactly("abc");
    }

    @Test
    void aPrimaryThatLacksTheBlobCountsTowardPr() {
        nodes.get(0).client().nVal(1).put(key, "abc").get();

        for (SimNode node : nodes) assertThat(node.client().pr(2).values(key)).containsExactly("abc");
    }

    @Test
    void aBlobThatAFallbackHasYetToHandOverIsFound() {
        SimNode fallback = nodes.get(4);
        sim.isolate(fallback);
        sim.awaitLinks();
        fallback.client().put(key, "abc").get();
        sim.heal();
        // The primaries cannot ask for what they are offered.
        for (SimNode primary : nodes.subList(0, 3)) sim.network().delay(primary.id(), fallback.id(), 1_000);
        sim.runFor(1_500);

        assertThat(nodes.subList(0, 3)).noneMatch(node -> node.holds(key));
        assertThat(nodes.get(3).client().values(key)).containsExactly("abc");
    }

    @Test
    void aCopyThatDoesNotMatchItsKeyIsNeverServed() {
        Content wrong = new Content(Bytes.utf8("abd"), null, null, null, List.of(), List.of(), List.of(), false, 0);
        SimNode bad = nodes.get(0);
        bad.client()
                .nVal(1)
                .update(key, Kind.OBJECT, new Operation.Write(wrong.encode(), true))
                .get();
        assertThat(bad.client().get(key).failure().message()).contains("does not match its key");

        nodes.get(1).client().w(3).put(key, "abc").get();

        assertThat(bad.client().values(key)).containsExactly("abc");
    }

    @Test
    void aBlobCanBeDeletedReapedAndPutAgain() {
        SimClient client = nodes.get(0).client().w(3);
        client.delete(key, client.put(key, "abc").get()).get();
        assertThat(client.values(key)).isEmpty();
        sim.poll("the tombstones go", () -> nodes.stream().noneMatch(node -> node.holds(key)));

        client.put(key, "abc").get();

        assertThat(nodes.get(4).client().values(key)).containsExactly("abc");
    }
}
