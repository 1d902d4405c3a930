package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Database;
import dev.rondel.vnode.Failure.Reason;
import dev.rondel.vnode.Key;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Five nodes without anti-entropy: a, b and c are the key's primaries, and d and e would stand in. */
class QuorumTest {
    private final SimCluster sim = new SimCluster(1, "anti_entropy=passive").form(5);
    private final Key key = SimCluster.key("default", "k");
    private final List<SimNode> order = sim.preferenceList(key);
    private final SimNode a = order.get(0);
    private final SimNode b = order.get(1);
    private final SimNode c = order.get(2);
    private final SimNode d = order.get(3);
    private final SimNode e = order.get(4);

    private void crash(SimNode... nodes) {
        for (SimNode node : nodes) node.crash();
        sim.awaitLinks();
    }

    @Test
    void standInsMeetASloppyQuorumButNoOther() {
        crash(b, c);
        assertThat(a.client().pw(2).put(key, "x").failure().reason()).isEqualTo(Reason.PW_UNSATISFIED);
        assertThat(a.client().pr(2).get(key).failure().reason()).isEqualTo(Reason.PR_UNSATISFIED);
        assertThat(a.client().sloppy(false).put(key, "x").failure().reason()).isEqualTo(Reason.INSUFFICIENT_VNODES);
        assertThat(a.holds(key)).isFalse();

        a.client().w(3).nodeConfirms(3).put(key, "v").get();
        assertThat(d.localSiblings(key)).containsExactly("v");
        assertThat(e.client().r(3).values(key)).containsExactly("v");
    }

    @Test
    void aLoneNodeServesUnlessNodesMustConfirm() {
        crash(a, b, c, d);
        assertThat(e.client().nodeConfirms(2).put(key, "x").failure().reason())
                .isEqualTo(Reason.NODE_CONFIRMS_UNSATISFIED);
        e.client().put(key, "v").get();
        assertThat(e.client().values(key)).containsExactly("v");
    }

    @Test
    void dwWaitsForThatManySyncs() {
        c.disk().setStalled(true);
        a.client().sloppy(false).put(key, "v").get();
        assertThat(a.client()
                        .sloppy(false)
                        .w(1)
                        .dw(3)
                        .timeout(500)
                        .put(key, "x")
                        .failure()
                        .reason())
                .isEqualTo(Reason.TIMEOUT);
    }

    @Test
    void aRequestsNValNarrowsItsReplicas() {
        a.client().nVal(1).put(key, "v").get();
        sim.awaitHandoff();
        assertThat(order).filteredOn(node -> node.holds(key)).containsExactly(a);
    }

    @Test
    void notfoundOkAndBasicQuorumDecideWhenAbsenceIsBelieved() {
        a.client().nVal(1).put(key, "v").get();
        assertThat(c.client().r(1).values(key)).isEmpty();
        a.pause();
        assertThat(c.client().r(1).notfoundOk(false).basicQuorum(true).values(key))
                .isEmpty();
        a.resume();
        assertThat(c.client().r(1).notfoundOk(false).values(key)).containsExactly("v");
    }

    @Test
    void aReadRepairsTheReplicasThatItMeets() {
        a.client().nVal(1).put(key, "v").get();
        assertThat(d.client().r(3).values(key)).containsExactly("v");
        sim.awaitConvergence(key);
        assertThat(c.localSiblings(key)).containsExactly("v");
    }

    @Test
    void atLeastGivesTheWriteOrAnError() {
        Bytes written = a.client().nVal(1).put(key, "v").get();
        crash(a);
        assertThat(c.client().r(1).atLeast(written).get(key).failure().reason()).isEqualTo(Reason.UNAVAILABLE);
        sim.heal();
        sim.awaitAgreement();
        assertThat(c.client().r(1).atLeast(written).values(key)).containsExactly("v");
    }

    /** riak#1135, core#760. */
    @Test
    void hintsOutliveTheirHoldersRestartAndDrainUnaided() {
        crash(c);
        a.client().w(3).put(key, "v").get();
        d.restart();
        sim.awaitLinks();
        assertThat(d.data().transfers())
                .contains(new Database.Transfer("hinted", c.id(), 1, c + " to become reachable"));

        sim.heal();
        sim.awaitHandoff();
        assertThat(c.localSiblings(key)).containsExactly("v");
        assertThat(d.holds(key)).isFalse();
    }

    @Test
    void aLaggingDiskShedsWritesAndAppliesNothing() {
        a.disk().setExtraBacklog(1L << 30);
        assertThat(a.client().put(key, "v").failure().reason()).isEqualTo(Reason.OVERLOAD);
        assertThat(order).noneMatch(node -> node.holds(key));
    }

    @Test
    void aWriteThatWasAppliedIsNeverCalledShed() {
        for (SimNode node : order) if (node != a) node.disk().setExtraBacklog(1L << 30);
        assertThat(a.client().put(key, "v").failure().reason()).isEqualTo(Reason.DW_UNSATISFIED);
        assertThat(a.localSiblings(key)).containsExactly("v");
    }

    @Test
    void aCoordinatorWhoseSyncFailsDoesNotCountItself() {
        a.disk().failNextSync();
        assertThat(a.client().pw(3).put(key, "v").failure().reason()).isEqualTo(Reason.PW_UNSATISFIED);
        assertThat(b.local(key).summary().context().dotCount()).isEqualTo(1);
    }
}
