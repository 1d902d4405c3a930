package dev.rondel.ring;

import static dev.rondel.ring.SimCluster.props;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.config.Quorum;
import dev.rondel.ring.SimCluster.Node;
import dev.rondel.ring.sim.SimJournal;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Journals that were rolled back, and majorities that were lost. */
class RecoveryTest {
    private static final BucketId BUCKET = BucketId.of("default", "b");

    private final SimCluster sim = new SimCluster(1);

    @ParameterizedTest
    @ValueSource(ints = {2, 3, 5})
    void aRolledBackJournalIsReadmittedEachTimeItReturns(int size) {
        Node node = sim.form(size).node(1);
        SimJournal old = node.journal.copy();
        for (int time = 1; time <= 2; time++) {
            assertThat(node.set(BUCKET, "r", time)).isEqualTo(Outcome.DONE);
            long before = incarnationOf(node);
            node.journal = old.copy();
            node.start();
            sim.await("it is readmitted", () -> incarnationOf(node) != before);
            sim.awaitAgreement(sim.nodes);
            assertThat(node.state().props(BUCKET).r()).isEqualTo(Quorum.of(time));
        }
        assertThat(node.set(BUCKET, "w", 1)).isEqualTo(Outcome.DONE);
    }

    @Test
    void aRolledBackVoterCannotUndoAnEntryWithOneThatMissedIt() {
        Node informed = sim.form(3).node(0);
        Node forgetful = sim.node(1);
        Node ignorant = sim.node(2);
        SimJournal old = forgetful.journal.copy();
        // A vote that the third sees, on an entry that it then misses.
        forgetful.cluster.setBucket(BUCKET, props("r", 1), outcome -> {});
        sim.simulation.runFor(1000);
        sim.isolate(ignorant);
        assertThat(informed.set(BUCKET, "r", 2)).isEqualTo(Outcome.DONE);
        informed.loop.crash();
        forgetful.journal = old;
        forgetful.start();
        sim.network.heal();
        sim.awaitAgreement(List.of(forgetful, ignorant));
        assertThat(ignorant.set(BUCKET, "r", 3).kind()).isEqualTo(Outcome.Kind.UNAVAILABLE);
        informed.start();
        sim.awaitAgreement(sim.nodes);
        assertThat(ignorant.state().props(BUCKET).r()).isEqualTo(Quorum.of(2));
    }

    @Test
    void anOrdinaryRestartIsNoRollback() {
        Node node = sim.form(3).node(1);
        long before = incarnationOf(node);
        for (int millis = 0; millis < 40; millis++) {
            sim.node(0).cluster.setBucket(BucketId.of("default", "b" + millis), props("r", 1), outcome -> {});
            sim.simulation.runFor(millis);
            node.start();
            sim.awaitAgreement(sim.nodes);
        }
        assertThat(incarnationOf(node)).isEqualTo(before);
    }

    @Test
    void recoveryIsRefusedUnlessTheMajorityIsGoneAndNamed() {
        Node survivor = sim.form(3).node(0);
        sim.node(1).loop.crash();
        sim.simulation.runFor(200);
        assertThat(recover(survivor, sim.node(1)).message()).contains("force-remove");
        sim.node(2).loop.crash();
        sim.simulation.runFor(200);
        assertThat(recover(survivor).message()).endsWith("n1@host,n2@host");
        assertThat(recover(survivor, sim.node(1)).isDone()).isFalse();
        assertThat(survivor.state().generation()).isZero();
    }

    @Test
    void anOldMajorityThatWentOnAloneIsShutOutWhenItReturns() {
        sim.form(5);
        List<Node> survivors = sim.nodes.subList(0, 2);
        List<Node> lost = sim.nodes.subList(2, 5);
        sim.isolate(sim.node(0), sim.node(1));
        for (int r = 1; r <= 20; r++)
            assertThat(lost.get(0).set(BUCKET, "r", r % 3 + 1)).isEqualTo(Outcome.DONE);
        assertThat(recover(sim.node(1), lost.toArray(Node[]::new))).isEqualTo(Outcome.DONE);
        sim.awaitAgreement(survivors);
        assertThat(sim.node(0).set(BUCKET, "w", 1)).isEqualTo(Outcome.DONE);

        sim.network.heal();
        sim.await("they stop", () -> {
            assertThat(lost).noneMatch(node -> sim.node(0).cluster.isReachable(node.id));
            return lost.stream().allMatch(node -> node.cluster.hasLeft());
        });
        assertThat(sim.node(0).start().state().generation()).isEqualTo(1);
        assertThat(sim.node(0).state().ring().members()).containsExactly(sim.node(0).id, sim.node(1).id);
        assertThat(sim.node(0).state().type(BUCKET.type()).overridesOf(BUCKET.name()))
                .isEqualTo(props("w", 1));
    }

    @Test
    void rivalRecoveriesEndAsOne() {
        sim.form(5);
        sim.nodes.subList(2, 5).forEach(node -> node.loop.crash());
        sim.simulation.runFor(200);
        List<Node> survivors = sim.nodes.subList(0, 2);
        Set<NodeId> lost = Set.of(sim.node(2).id, sim.node(3).id, sim.node(4).id);
        survivors.forEach(node -> node.cluster.recoverFromLostMajority(lost, outcome -> {}));
        sim.simulation.runFor(1000);
        sim.awaitAgreement(survivors);
        assertThat(sim.node(0).set(BUCKET, "w", 1)).isEqualTo(Outcome.DONE);
    }

    @Test
    void aMajorityThatLostItsDisksIsTakenBack() {
        Node survivor = sim.form(3).node(0);
        sim.node(1).wipe();
        sim.node(2).wipe();
        sim.awaitAgreement(sim.nodes);
        assertThat(survivor.set(BUCKET, "w", 1).message()).contains("[n1@host, n2@host]");
        assertThat(recover(survivor, sim.node(1), sim.node(2))).isEqualTo(Outcome.DONE);
        assertThat(sim.node(1).set(BUCKET, "w", 1)).isEqualTo(Outcome.DONE);
        assertThat(survivor.state().members()).hasSize(3);
    }

    @Test
    void aCommitThatWouldLeaveNoMajorityIsRefused() {
        Node first = sim.form(3).node(0);
        assertThat(first.ask((at, reply) -> at.markDown(sim.node(2).id, reply)).message())
                .endsWith("is up");
        sim.node(2).loop.crash();
        sim.simulation.runFor(200);
        first.succeed((at, reply) -> at.markDown(sim.node(2).id, reply));
        first.succeed((at, reply) -> at.leave(sim.node(1).id, reply));
        first.succeed(Cluster::plan);
        assertThat(first.ask(Cluster::commit).message()).contains("would have no majority");
    }

    private long incarnationOf(Node node) {
        return sim.node(0).state().member(node.id).incarnation();
    }

    private static Outcome recover(Node survivor, Node... lost) {
        Set<NodeId> named = Stream.of(lost).map(node -> node.id).collect(Collectors.toSet());
        return survivor.ask((at, reply) -> at.recoverFromLostMajority(named, reply));
    }
}
