package dev.rondel.lab.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Exit;
import dev.rondel.ring.Roster;
import dev.rondel.vnode.Key;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A member that starts with no data while it is cut off from the others. */
class LostDiskTest {
    private static final Key KEY = SimCluster.key("default", "k");

    private final SimCluster sim = new SimCluster(1).form(3);
    private final SimNode wiped = sim.node(2);

    @BeforeEach
    void writeAndCutOff() {
        sim.node(0).client().put(KEY, "old").get();
        sim.isolate(wiped);
    }

    private void keepRoster() {
        Roster roster = Roster.of(wiped.cluster().state());
        sim.onBoot(node -> node.cluster().recall(roster));
    }

    @Test
    void itDoesNotServeUntilItIsBackInItsCluster() {
        keepRoster();
        wiped.wipe();
        sim.runFor(5_000);
        assertThat(wiped.isReady()).isFalse();
        wiped.restart();
        sim.runFor(5_000);
        assertThat(wiped.isReady()).isFalse();

        sim.heal();
        sim.await("it is ready", wiped::isReady);
        assertThat(wiped.client().r(1).values(KEY)).containsExactly("old");
    }

    @Test
    void anotherThatLostItsDiskDoesNotReleaseIt() {
        keepRoster();
        sim.network().heal();
        sim.isolate(sim.node(0));
        wiped.wipe();
        sim.node(1).wipe();
        sim.runFor(5_000);
        assertThat(wiped.isReady() || sim.node(1).isReady()).isFalse();
    }

    @Test
    void itStartsAfreshOnceAllTheOthersSayThatItWasRemoved() {
        keepRoster();
        wiped.crash();
        sim.awaitLinks();
        sim.change((cluster, reply) -> cluster.leave(new Exit(wiped.id(), null, true), reply));
        sim.change(Cluster::plan);
        sim.change(Cluster::commit);
        sim.awaitAgreement();
        sim.network().heal();
        wiped.wipe();

        sim.await("it is ready", wiped::isReady);
        assertThat(wiped.cluster().state().members()).hasSize(1);
    }

    @Test
    void whatItAcknowledgedWithoutItsRosterIsKeptBesideTheClustersWrites() {
        wiped.wipe();
        sim.await("it is ready", wiped::isReady);
        wiped.client().put(KEY, "new").get();

        sim.heal();
        sim.awaitHandoff();
        sim.awaitConvergence(KEY);
        assertThat(sim.node(0).client().values(KEY)).containsExactly("new", "old");
    }
}
