package dev.rondel.ring;

import static dev.rondel.ring.SimCluster.props;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.config.BucketId;
import dev.rondel.config.PropOverrides;
import dev.rondel.config.Quorum;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.SimCluster.Node;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MembershipTest {
    private static final BucketId BUCKET = BucketId.of("default", "b");
    private static final Bytes TYPE = Bytes.utf8("t");

    private final SimCluster sim = new SimCluster(1);

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 5})
    void clustersFormAndFindThemselvesAgainAfterRestartsInAnyOrder(int size) {
        sim.form(size);
        Ring ring = sim.node(0).state().ring();
        assertThat(ring.members()).hasSize(size);
        sim.nodes.forEach(node -> node.loop.crash());
        List<Node> order = new ArrayList<>(sim.nodes);
        Collections.shuffle(order, new Random(size));
        for (Node node : order) {
            node.start();
            sim.await("it serves without the others", node.cluster::isReady);
            assertThat(node.state().ring()).isEqualTo(ring);
        }
        sim.awaitAgreement(sim.nodes);
        assertThat(order.get(0).set(BUCKET, "r", 1)).isEqualTo(Outcome.DONE);
    }

    @Test
    void aCommitNeedsTheCurrentPlanToHaveBeenShown() {
        Node first = sim.form(1).node(0);
        assertThat(first.ask(Cluster::plan).message()).isEqualTo("There are no staged changes");
        sim.add().start().join(first);
        assertThat(first.ask(Cluster::commit).message()).contains("cluster plan");
        first.succeed(Cluster::plan);
        assertThat(sim.add().start().join(sim.node(1))).isEqualTo(Outcome.DONE);
        assertThat(first.ask(Cluster::commit).message()).contains("cluster plan");
        first.succeed(Cluster::plan);
        sim.node(2).succeed(Cluster::commit);
        sim.awaitAgreement(sim.nodes);
        assertThat(first.state().ring().members()).hasSize(3);
    }

    @Test
    void aCommitNeedsEveryMember() {
        Node first = sim.form(3).node(0);
        Node newcomer = sim.add().start();
        newcomer.join(first);
        first.succeed(Cluster::plan);
        newcomer.loop.crash();
        sim.await("it is missed", () -> !first.cluster.isReachable(newcomer.id));
        assertThat(first.ask(Cluster::commit).message()).contains("Every member that is not marked `down`", "n3@host");
    }

    @Test
    void theNextRingWaitsForEveryOldMemberAtTheCurrentVersion() {
        Node first = sim.form(2).node(0);
        sim.finishesTransfers = false;
        sim.add().start().join(first);
        sim.planAndCommit(first);
        long outdated = first.state().ringVersion();
        first.handover.finished(outdated);
        sim.await("one is awaited", () -> first.state().awaitedTransfers().equals(List.of(sim.node(1).id)));

        first.set(BUCKET, "n_val", 2);
        sim.node(1).handover.finished(outdated);
        sim.simulation.runFor(1000);
        assertThat(first.state().awaitedTransfers()).hasSize(2);
        assertThat(first.state().ring().members()).hasSize(2);

        sim.isolate(first);
        sim.nodes.forEach(node -> node.handover.finished(node.state().ringVersion()));
        sim.simulation.runFor(5000);
        sim.network.heal();
        sim.awaitAgreement(sim.nodes);
        assertThat(first.state().ring().members()).hasSize(3);
    }

    @Test
    void theNextRingWaitsForEveryLayer() {
        Node first = sim.form(1).node(0);
        Cluster.Handover other = first.cluster.registerHandover("other");
        sim.add().start().join(first);
        sim.planAndCommit(first);
        sim.simulation.runFor(1000);
        assertThat(first.cluster.unfinishedHandovers()).containsExactly("other");
        other.finished(first.state().ringVersion());
        sim.awaitAgreement(sim.nodes);
    }

    @Test
    void aJoinIsRefusedWithItsCause() {
        Node member = sim.form(2).node(0);
        member.addType(TYPE, props("datatype", "set"));
        Node other = sim.add();
        assertThat(member.join(other).message()).contains("already a member");
        other.ringSize = 32;
        assertThat(other.start().join(other).message()).contains("itself");
        assertThat(other.join(sim.add()).message()).contains("not reachable");
        assertThat(other.join(member).message()).contains("ring_size is 32, but there it is 16");

        other.ringSize = 16;
        other.wipe();
        other.addType(TYPE, props("datatype", "map"));
        assertThat(other.join(member).message()).contains("'t' sets {datatype=map}, but there it sets {datatype=set}");
        other.wipe();
        other.addType(Bytes.utf8("own"), PropOverrides.NONE);
        assertThat(other.join(member).message()).contains("'own' is not active there");
        other.wipe();
        other.set(BUCKET, "r", 1);
        assertThat(other.join(member).message()).contains("default/b");
        assertThat(member.state().members()).hasSize(2);
    }

    @Test
    void twoNodesThatJoinEachOtherAreNotLeftStuck() {
        Node a = sim.add().start();
        Node b = sim.add().start();
        List<Outcome> outcomes = new ArrayList<>();
        a.cluster.join(b.id, outcomes::add);
        b.cluster.join(a.id, outcomes::add);
        sim.await("both answer", () -> outcomes.size() == 2);
        if (outcomes.stream().noneMatch(Outcome::isDone)) assertThat(a.join(b)).isEqualTo(Outcome.DONE);
        sim.awaitAgreement(sim.nodes);
    }

    @Test
    void clearSendsANewcomerBackToItsOwnCluster() {
        Node member = sim.form(2).node(0);
        Node newcomer = sim.add().start();
        long own = newcomer.state().clusterId();
        newcomer.join(member);
        member.succeed(Cluster::clear);
        sim.await("it is back", () -> newcomer.state().clusterId() == own && newcomer.cluster.isReady());
        assertThat(newcomer.start().state().clusterId()).isEqualTo(own);
        assertThat(member.state().members()).hasSize(2);
        assertThat(newcomer.join(member)).isEqualTo(Outcome.DONE);
    }

    @Test
    void membersLeaveDownToOneAndMayComeBack() {
        Node last = sim.form(3).node(2);
        for (Node leaver : sim.nodes.subList(0, 2)) last.succeed((at, reply) -> at.leave(leaver.id, reply));
        assertThat(last.ask((at, reply) -> at.leave(last.id, reply)).message()).contains("no member would be left");
        sim.planAndCommit(sim.node(0));
        sim.await(
                "they have left",
                () -> sim.node(0).cluster.hasLeft() && sim.node(1).cluster.hasLeft());
        assertThat(sim.node(0).cluster.isReady()).isFalse();
        sim.node(1).loop.crash();
        assertThat(last.state().ring().members()).containsExactly(last.id);
        assertThat(sim.node(0).join(last)).isEqualTo(Outcome.DONE);
        sim.planAndCommit(last);
        sim.awaitAgreement(List.of(last, sim.node(0)));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void eachMemberInTurnIsWipedAndTakenBack(int size) {
        sim.form(size).node(0).addType(TYPE, PropOverrides.NONE);
        long clusterId = sim.node(0).state().clusterId();
        for (Node node : sim.nodes) {
            Member old = node.state().member(node.id);
            node.wipe();
            sim.await(
                    "it is readmitted",
                    () -> node.state().clusterId() == clusterId
                            && !old.equals(node.state().member(node.id)));
            sim.awaitAgreement(sim.nodes);
            assertThat(node.state().type(TYPE).isActive()).isTrue();
        }
        assertThat(sim.node(0).set(BUCKET, "r", 1)).isEqualTo(Outcome.DONE);
    }

    @Test
    void aWipedMemberDoesNotVoteBeforeItIsReadmitted() {
        Node informed = sim.form(3).node(0);
        Node ignorant = sim.node(2);
        sim.isolate(ignorant);
        assertThat(informed.set(BUCKET, "r", 1)).isEqualTo(Outcome.DONE);
        informed.loop.crash();
        sim.node(1).wipe();
        sim.network.heal();
        sim.awaitAgreement(sim.nodes.subList(1, 3));
        assertThat(ignorant.set(BUCKET, "r", 2).kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);
        informed.start();
        sim.awaitAgreement(sim.nodes);
        assertThat(ignorant.state().props(BUCKET).r()).isEqualTo(Quorum.of(1));
    }

    @Test
    void aWipedMemberThatCannotBeTakenBackDoesNotServeAlone() {
        Node wiped = sim.form(3).node(0);
        sim.isolate(wiped);
        wiped.wipe();
        wiped.addType(TYPE, PropOverrides.NONE);
        sim.network.heal();
        sim.await("it stops serving", () -> !wiped.cluster.isReady());
        sim.simulation.runFor(3000);
        assertThat(wiped.cluster.isReady()).isFalse();
        assertThat(wiped.state().type(TYPE)).isNotNull();
        assertThat(sim.node(1).cluster.isReachable(wiped.id)).isFalse();
    }

    @Test
    void onlyALoneNodeMayBeRenamedAndNoneMayChangeItsRingSize() {
        Node node = sim.form(1).node(0);
        node.addType(TYPE, PropOverrides.NONE);
        node.id = NodeId.parse("renamed@host");
        sim.await("it is ready", node.start().cluster::isReady);
        assertThat(node.start().state().ring().members()).containsExactly(node.id);
        assertThat(sim.add().start().join(node)).isEqualTo(Outcome.DONE);

        node.id = NodeId.parse("again@host");
        assertThatThrownBy(node::start).hasMessageContaining("belongs to the member renamed@host");
        node.ringSize = 8;
        assertThatThrownBy(node::start).hasMessageContaining("written with 16");
    }
}
