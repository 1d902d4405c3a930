package dev.rondel.lab.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.storage.MemoryStore;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransfersTest {
    private final Operator operator = new Operator(1, 3);
    private final SimCluster sim = operator.sim;

    @Test
    void aNewcomerGivesUpItsOwnKeysOnlyOnceItsJoinIsCommitted() {
        SimNode newcomer = sim.add();
        sim.await("it serves", newcomer::isReady);
        for (int i = 0; i < 50; i++) operator.keys.add(SimCluster.key("default", "k" + i));
        operator.keys.forEach(key -> newcomer.client().put(key, "v").get());
        operator.say(newcomer, "cluster join n0@sim");
        sim.runFor(3000);
        operator.say("cluster clear");
        sim.runFor(1000);
        operator.assertAllReadable(newcomer);
        operator.say(newcomer, "cluster join n0@sim");
        operator.commit();
        operator.awaitPlacement();
    }

    @Test
    void theReplicasThatARaisedNValAddsNeverMakeAKeyLookAbsent() {
        sim.createType("thin", "n_val", 1);
        for (int i = 0; i < 50; i++) operator.keys.add(SimCluster.key("thin", "k" + i));
        operator.keys.forEach(key -> sim.node(0).client().put(key, "v").get());
        operator.say("transfer-limit 0");
        sim.updateType("thin", "n_val", 3);
        operator.keys
                .subList(0, 25)
                .forEach(
                        key -> assertThat(sim.node(1).client().r(1).values(key)).containsExactly("v"));
        operator.say("transfer-limit default");
        sim.await("the round ends", () -> !sim.node(0).cluster().state().isResizing());
        sim.nodes().forEach(node -> assertThat(operator.keys).allMatch(node::holds));
    }

    @Test
    void aWriteThatARaisedNValOvertookReachesTheNewReplicasWithNoAntiEntropy() {
        SimCluster passive = new SimCluster(1, "anti_entropy=passive").form(3);
        passive.createType("thin", "n_val", 1);
        Key key = SimCluster.key("thin", "k");
        SimNode node = passive.primaries(key).getFirst();
        WriteOptions resolvedBefore = node.client().writeOptions(key);
        passive.updateType("thin", "n_val", 3);
        passive.await("the round ends", () -> !node.cluster().state().isResizing());

        node.data().put(key, Content.tombstone(1), null, resolvedBefore, Reply.of(_ -> {}, _ -> {}));

        passive.await("every replica has it", () -> passive.nodes().stream().allMatch(each -> each.holds(key)));
    }

    @Test
    void aKeyIsSentWholeOnceToEachNewOwner() {
        operator.store(200, "x".repeat(3000));
        SimNode newcomer = sim.join();
        operator.awaitPlacement();
        long moved = operator.keys.stream().filter(newcomer::holds).count();
        assertThat(sim.total(Counts.Event.REPAIR_BYTES_SENT)).isBetween(moved * 3000, moved * 4500);
    }

    @Test
    void aPausedTransferSaysWhatItWaitsForAndResumesAfterARestart() {
        operator.store(200, "");
        operator.say("transfer-limit 0");
        SimNode newcomer = sim.join();
        sim.runFor(3000);
        assertThat(operator.say("transfers"))
                .contains("ownership", "keys left, waiting: a turn under the transfer limit");
        assertThat(operator.say(newcomer, "handoff summary")).containsPattern("1 +0 +0 +0 +n2@sim");
        assertThat(operator.keys).noneMatch(newcomer::holds);
        sim.node(0).restart();
        sim.runFor(3000);
        operator.assertAllReadable(newcomer);
        assertThat(sim.node(0).cluster().unfinishedHandovers()).contains("values");
        assertThat(sim.node(0).data().counts().total(Counts.Event.HINTS_STORED)).isZero();
        operator.say("transfer-limit default");
        operator.awaitPlacement();
    }

    @ParameterizedTest
    @ValueSource(strings = {"wiped", "data wiped", "data rolled back"})
    void aNodeThatLostDataHidesNoKeyAndIsFilled(String loss) {
        SimNode node = sim.node(2);
        operator.store(50, "");
        MemoryStore old = node.disk().backup();
        operator.store(50, "");
        sim.runFor(300);
        operator.say("transfer-limit 0");
        switch (loss) {
            case "wiped" -> node.wipe();
            case "data wiped" -> node.wipeData();
            default -> node.restore(old);
        }
        sim.await("it is reachable", () -> sim.node(0).cluster().isReachable(node.id()));
        operator.assertAllReadable(sim.node(0));
        sim.await("it serves", node::isReady);
        operator.assertAllReadable(node);
        assertThat(operator.say("member-status")).contains("filling");
        operator.say("transfer-limit default");
        operator.awaitPlacement();
        assertThat(operator.say("member-status")).doesNotContain("filling");
    }

    @Test
    void aFillingNodeThatIsCutOffRefusesRatherThanSayAbsent() {
        operator.store(1, "");
        operator.say("transfer-limit 0");
        SimNode node = sim.node(2);
        node.wipe();
        sim.await("it serves", node::isReady);
        sim.isolate(node);
        sim.awaitLinks();
        assertThat(node.client().r(1).get(operator.keys.get(0)).failure().message())
                .contains("still being filled");
    }

    @Test
    void aRollbackIsNoticedByPeersThatHaveRestartedSince() {
        SimNode node = sim.node(2);
        MemoryStore old = node.disk().backup();
        operator.store(50, "");
        sim.runFor(1000);
        sim.nodes().forEach(SimNode::crash);
        node.restore(old);
        sim.heal();
        operator.awaitPlacement();
    }

    @Test
    void aTransitionOutlivesADeadOldOwnerAndADeadNewOwner() {
        operator.store(100, "");
        operator.say("transfer-limit 0");
        SimNode newOwner = operator.stageNewcomer();
        operator.stageNewcomer();
        operator.commit();
        operator.kill(newOwner);
        operator.kill(sim.node(2));
        operator.say("transfer-limit default");
        sim.runFor(5000);
        assertThat(operator.say("transfers")).contains("waiting: n3@sim to become reachable", "'n2@sim' has yet");
        operator.say("down n2@sim");
        operator.say("down n3@sim");
        sim.awaitAgreement();
        operator.assertAllReadable(sim.node(0));
        newOwner.restart();
        sim.await("it serves", newOwner::isReady);
        operator.assertAllReadable(newOwner);
        sim.heal();
        operator.awaitPlacement();
    }

    @Test
    void theOnlyCopyIsNotGivenUpForANewOwnerThatIsDown() {
        sim.createType("single", "n_val", 1);
        for (int i = 0; i < 50; i++) operator.keys.add(SimCluster.key("single", "k" + i));
        operator.keys.forEach(key -> sim.node(0).client().put(key, "v").get());
        operator.say("transfer-limit 0");
        operator.kill(sim.join());
        operator.say("transfer-limit default");
        operator.say("down n3@sim");
        sim.runFor(5000);
        operator.assertAllReadable(sim.node(0));
        operator.commit("cluster force-remove n3@sim");
        operator.awaitPlacement();
    }

    @Test
    void aLeavingNodeHandsOverItsHintsBeforeItGoes() {
        SimNode leaver = sim.join();
        operator.awaitPlacement();
        sim.isolate(leaver);
        sim.awaitLinks();
        for (int i = 0; i < 50; i++) operator.keys.add(SimCluster.key("default", "k" + i));
        operator.keys.forEach(key -> leaver.client().put(key, "v").get());
        operator.say("transfer-limit n3@sim 0");
        sim.heal();
        sim.awaitAgreement();
        sim.leave(leaver);
        sim.runFor(5000);
        assertThat(leaver.cluster().hasLeft()).isFalse();
        operator.say("transfer-limit n3@sim 1");
        sim.await("it has left", leaver.cluster()::hasLeft);
        assertThat(operator.keys).noneMatch(leaver::holds);
        leaver.crash();
        operator.awaitPlacement();
    }

    @Test
    void twoForcedReplacementsHideNoKeyAndTheOldNodesStopIfTheyReturn() {
        sim.join();
        sim.join();
        operator.store(100, "");
        operator.awaitPlacement();
        operator.stageNewcomer();
        operator.stageNewcomer();
        operator.kill(sim.node(1));
        operator.kill(sim.node(2));
        operator.commit("cluster force-replace n1@sim n5@sim", "cluster force-replace n2@sim n6@sim");
        do operator.assertAllReadable(sim.node(5));
        while (!operator.isSettled());
        operator.awaitPlacement();
        sim.node(1).restart();
        sim.await("it stops", () -> {
            assertThat(sim.node(1).isReady()).isFalse();
            return sim.node(1).cluster().hasLeft();
        });
    }
}
