package dev.rondel.lab.txn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.txn.Write;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadWaitersTest {
    /** The second write is the older, by its coordinator's clock, and so waits for the first. */
    @Test
    void aDeadNodesWaitingWritesDoNotTakeTurnsAtItsLocks() {
        TxnCluster cluster = new TxnCluster(1, 3);
        SimCluster sim = cluster.sim;
        SimNode doomed = cluster.node(0);
        SimNode survivor = cluster.node(1);
        // No vote reaches the coordinator, so it decides nothing.
        for (SimNode other : List.of(survivor, cluster.node(2))) sim.mute(other, doomed);
        doomed.skewClock(20_000);
        cluster.write(doomed, Write.UNCONDITIONAL, TxnCluster.update("x", "young"), TxnCluster.update("y", "young"));
        sim.runFor(10);
        doomed.skewClock(10_000);
        cluster.write(doomed, Write.UNCONDITIONAL, TxnCluster.update("x", "old"), TxnCluster.update("z", "old"));
        sim.runFor(10);
        doomed.crash();
        long died = sim.simulation().nowMillis();

        cluster.awaitNoLocks();
        assertThat(sim.simulation().nowMillis() - died).isLessThan(2_000);
        assertThat(cluster.values(survivor, "x", "y", "z")).containsOnly("-");
    }

    @Test
    void aLiveWriteThatWaitedOutADeadOneCommits() {
        TxnCluster cluster = new TxnCluster(1, 3);
        SimNode doomed = cluster.node(0);
        doomed.skewClock(20_000);
        cluster.write(doomed, Write.UNCONDITIONAL, TxnCluster.update("x", "young"));
        cluster.sim.await(
                "the others are prepared",
                () -> cluster.sim.nodes().stream()
                        .noneMatch(node -> TxnCluster.locksOn(node).isEmpty()));
        doomed.crash();

        // With an id of its own, the server may not try again under another.
        Write older = new Write(cluster.newId(), Write.UNCONDITIONAL, List.of(TxnCluster.update("x", "old")));
        TxnCluster.timeOf(cluster.write(cluster.node(1), older));
        assertThat(cluster.values(cluster.node(2), "x")).containsExactly("old");
    }
}
