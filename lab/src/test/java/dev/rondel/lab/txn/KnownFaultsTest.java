package dev.rondel.lab.txn;

import static dev.rondel.lab.txn.TxnCluster.causeOf;
import static dev.rondel.lab.txn.TxnCluster.creation;
import static dev.rondel.lab.txn.TxnCluster.key;
import static dev.rondel.lab.txn.TxnCluster.locksOn;
import static dev.rondel.lab.txn.TxnCluster.registersOn;
import static dev.rondel.lab.txn.TxnCluster.timeOf;
import static dev.rondel.lab.txn.TxnCluster.update;
import static dev.rondel.lab.txn.TxnCluster.versionsOn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.ring.Ring;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Reading;
import dev.rondel.txn.Receipt;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Histories that have broken other stores, or simpler designs of this one. */
class KnownFaultsTest {
    private final TxnCluster cluster = new TxnCluster(1, 3, "history", 30);
    private final SimCluster sim = cluster.sim;
    private final SimNode a = cluster.node(0);
    private final SimNode b = cluster.node(1);
    private final SimNode c = cluster.node(2);

    @Test
    void ofFiftyWhoCreateOneKeyOneWins() {
        List<Pending<Receipt>> writes = IntStream.range(0, 50)
                .mapToObj(i -> cluster.write(cluster.node(i % 3), new Write(null, null, List.of(creation("k", i)))))
                .toList();
        List<Integer> winners = new ArrayList<>();
        for (int i = 0; i < writes.size(); i++) {
            if (writes.get(i).get().outcome() instanceof Outcome.Committed) winners.add(i);
            else assertThat(causeOf(writes.get(i))).isEqualTo(Outcome.Cause.COLLISION);
        }
        assertThat(winners).hasSize(1);
        assertThat(cluster.values(b, "k")).containsExactly(winners.get(0).toString());
    }

    @Test
    void aWriteThatReachedOneReplicaLooksTheSameThroughEveryMajority() {
        cluster.put(a, update("x", "old"));
        cluster.awaitNoLocks();
        sim.mute(a, b);
        sim.mute(a, c);
        cluster.write(a, Write.UNCONDITIONAL, update("x", "new"));
        sim.runFor(50);
        assertThat(locksOn(a)).hasSize(1);
        a.crash();
        assertThat(cluster.values(b, "x")).containsExactly("old");
        sim.heal();
        sim.awaitAgreement();
        c.crash();
        assertThat(cluster.values(b, "x")).containsExactly("old");
    }

    @ParameterizedTest
    @ValueSource(longs = {10_000, 3_600_000})
    void aReaderWhoseClockIsBehindSeesACommitThatIsOnlyPrepared(long behindMillis) {
        c.skewClock(-behindMillis);
        long time = commitAndDie(a, update("x", "new"));
        assertThat(versionsOn(b)).isEmpty();
        Reading reading = cluster.read(c, Moment.NOW, "x").get();
        assertThat(reading.rows().get(0).time()).isEqualTo(time);
        assertThat(reading.at()).isGreaterThanOrEqualTo(time);
    }

    @Test
    void aReplicaCutOffForLongerThanTheHistoryStillLearnsOfTheCommit() {
        Pending<Receipt> write =
                cluster.write(b, new Write(cluster.newId(), Write.UNCONDITIONAL, List.of(update("x", "new"))));
        sim.await("a is prepared", () -> !locksOn(a).isEmpty());
        sim.isolate(a);
        timeOf(write);
        sim.runFor(300_000);
        assertThat(cluster.status(b, write.get().id()).get()).isEqualTo(new Outcome.Expired());
        assertThat(locksOn(a)).hasSize(1);
        assertThat(registersOn(b)).hasSize(1);

        sim.heal();
        sim.await("a unlocks", () -> locksOn(a).isEmpty());
        assertThat(versionsOn(a)).hasSize(1).isEqualTo(versionsOn(b));
        sim.poll(
                "the decision is collected",
                () -> sim.members().stream().allMatch(node -> registersOn(node).isEmpty()));
    }

    @Test
    void anAcceptThatAWipedNodeForgotCannotBeCompletedLate() {
        SimNode writer = sim.join();
        cluster.awaitWhole();
        Ring ring = writer.cluster().state().ring();
        TxnId id = Stream.generate(cluster::newId)
                .filter(each ->
                        !ring.primaries(ring.partitionOf(each.toBytes()), 3).contains(writer.id()))
                .findFirst()
                .orElseThrow();
        Pending<Receipt> sent = cluster.write(writer, new Write(id, 0L, List.of(update("x", "new"))))
                .then(receipt -> writer.crash(), failure -> {});
        sim.await(
                "all have promised",
                () -> Stream.of(a, b, c).noneMatch(node -> registersOn(node).isEmpty()));
        sim.mute(writer, c);
        sim.network().delay(writer.id(), b.id(), 900);
        sim.runFor(30);
        sim.network().heal();
        a.wipeData();
        cluster.awaitWhole();
        assertThat(sent.isAnswered()).as("the accept has yet to reach b").isFalse();

        long time = timeOf(sent);
        sim.isolate(b);
        assertThat(cluster.status(a, id).get()).isEqualTo(new Outcome.Committed(time));
    }

    @Test
    void aResendThatMeetsAConflictNeverContradictsTheFirstSend() {
        sim.network().setFaults(0, 0, 6);
        Set<Class<?>> seen = new HashSet<>();
        for (int i = 0; i < 60; i++) {
            String name = "x" + i;
            Write write = new Write(cluster.newId(), 0L, List.of(update(name, "ours")));
            Pending<Receipt> first = cluster.write(a, write);
            sim.runFor(i % 4);
            cluster.write(c, new Write(cluster.newId(), 0L, List.of(update(name, "rival"))));
            sim.runFor(i % 15);
            Outcome resent = cluster.write(b, write).get().outcome();
            assertThat(first.get().outcome()).isEqualTo(resent);
            assertThat(cluster.values(c, name).contains("ours")).isEqualTo(resent instanceof Outcome.Committed);
            seen.add(resent.getClass());
        }
        assertThat(seen).containsExactlyInAnyOrder(Outcome.Committed.class, Outcome.Aborted.class);
    }

    @Test
    void aStaleReplicaCannotMakeACreateCollide() {
        cluster.put(a, update("x", "old"));
        cluster.awaitNoLocks();
        sim.isolate(c);
        cluster.put(a, Op.delete(key("x")));
        cluster.awaitNoLocks();
        a.crash();
        sim.network().heal();
        sim.awaitLinks();
        assertThat(versionsOn(c)).hasSize(1);
        timeOf(cluster.write(c, new Write(null, null, List.of(creation("x", "new")))));
    }

    @Test
    void aDeadWritersLocksAreFreeWithinTwoSecondsAndOtherKeysNeverWait() {
        cluster.write(a, Write.UNCONDITIONAL, update("x", "lost"));
        sim.await(
                "b and c are prepared",
                () -> !locksOn(b).isEmpty() && !locksOn(c).isEmpty());
        a.crash();
        long died = sim.simulation().nowMillis();
        cluster.put(b, update("y", "other"));
        assertThat(locksOn(b)).isNotEmpty();
        cluster.put(b, update("x", "next"));
        assertThat(sim.simulation().nowMillis() - died).isLessThan(2_000);
    }

    @Test
    void aReadHoldsAfterItsReplicasRestartWithTheirClocksSetBack() {
        long at = cluster.read(a, Moment.NOW, "x").get().at();
        for (SimNode node : sim.nodes()) {
            node.skewClock(-3_600_000);
            node.crash(0);
        }
        sim.heal();
        sim.awaitAgreement();
        assertThat(cluster.put(b, update("x", "later"))).isGreaterThan(at);
    }

    @Test
    void aDecisionIsFoundAfterARestartThoughItsIdIsAheadOfTheClocks() {
        TxnId ahead = TxnId.random(cluster.newId().timeMicros() + 200_000_000, new SplittableRandom(1));
        long time = timeOf(cluster.write(a, new Write(ahead, null, List.of(creation("x", "first")))));
        cluster.put(a, update("y", "a later id with an earlier time"));
        for (SimNode node : sim.nodes()) node.crash(0);
        sim.heal();
        sim.awaitAgreement();
        assertThat(cluster.status(b, ahead).get()).isEqualTo(new Outcome.Committed(time));
    }

    @Test
    void oneClockAYearAheadDragsNoTimeAfterItAndCollectsNothing() {
        long first = cluster.put(a, update("x", "old"));
        a.skewClock(365L * 86_400_000);
        cluster.put(a, update("x", "new"));
        sim.runFor(5_000);
        assertThat(cluster.put(a, update("y", "new"))).isLessThan(first + 10_000_000);
        assertThat(cluster.values(a, new Moment.At(first), "x")).containsExactly("old");
    }

    /** The client has its answer, but no replica has been told. */
    private long commitAndDie(SimNode writer, Op op) {
        return timeOf(cluster.write(writer, Write.UNCONDITIONAL, op).then(receipt -> writer.crash(), failure -> {}));
    }
}
