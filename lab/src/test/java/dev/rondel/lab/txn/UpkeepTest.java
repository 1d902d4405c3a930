package dev.rondel.lab.txn;

import static dev.rondel.lab.txn.TransactionsTest.assertRefused;
import static dev.rondel.lab.txn.TxnCluster.BUCKET;
import static dev.rondel.lab.txn.TxnCluster.TIMEOUT_MILLIS;
import static dev.rondel.lab.txn.TxnCluster.key;
import static dev.rondel.lab.txn.TxnCluster.registersOn;
import static dev.rondel.lab.txn.TxnCluster.timeOf;
import static dev.rondel.lab.txn.TxnCluster.update;
import static dev.rondel.lab.txn.TxnCluster.versionsOn;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.ring.Exit;
import dev.rondel.storage.MemoryStore;
import dev.rondel.txn.Dataset;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Receipt;
import dev.rondel.txn.Scan;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.protocol.Archive;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.call.Done;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Collection, datasets, anti-entropy, handover and backup. */
class UpkeepTest {
    private final TxnCluster cluster = new TxnCluster(1, 3, "history", 30);
    private final SimCluster sim = cluster.sim;
    private final SimNode a = cluster.node(0);
    private final SimNode b = cluster.node(1);
    private final SimNode c = cluster.node(2);

    @Test
    void oldVersionsGoUnlessTheyAreNewestOrPinned() {
        long first = cluster.put(a, update("x", 1), update("y", 1));
        cluster.put(a, update("x", 2));
        Dataset dataset = createDataset("two", Moment.NOW).get();
        cluster.put(a, update("x", 3));
        cluster.put(a, update("x", 4));
        assertRefused(createDataset("two", Moment.NOW), "exists already");
        sim.poll(
                "two versions are collected",
                () -> sim.nodes().stream().allMatch(node -> versionsOn(node).size() == 3));

        assertThat(cluster.layer(c).datasets()).containsExactly(dataset);
        assertThat(cluster.values(c, new Moment.Named("two"), "x", "y")).containsExactly("2", "1");
        assertThat(cluster.scan(c, Scan.latest(BUCKET, new Moment.Named("two"), 1)))
                .extracting(TxnCluster::textOf)
                .containsExactly("2", "1");
        assertRefused(cluster.read(c, new Moment.At(first), "x"), "too old");
        assertRefused(createDataset("one", new Moment.At(first)), "too old");
        assertRefused(
                cluster.read(c, new Moment.Named("two"), List.of(new Key(BucketId.of("txn", "other"), Bytes.EMPTY))),
                "does not hold");

        cluster.<Done>call(b, (layer, reply) -> layer.deleteDataset("two", reply))
                .get();
        sim.poll(
                "the pinned version is collected",
                () -> sim.nodes().stream().allMatch(node -> versionsOn(node).size() == 2));
        assertThat(cluster.values(c, "x", "y")).containsExactly("4", "1");
        timeOf(cluster.write(c, first, update("y", 2)));
    }

    @Test
    void aNodeThatWasAwayGetsWhatItMissedWithNoReads() {
        c.crash();
        fill(2_000);
        c.restart();
        sim.poll(
                "c catches up",
                () -> versionsOn(c).equals(versionsOn(a)) && registersOn(c).equals(registersOn(a)));
        assertThat(versionsOn(c)).hasSize(2_000);
    }

    @Test
    void aWipedNodeVotesOnlyOnceItHasHeardFromAllTheOthers() {
        sim.isolate(c);
        cluster.put(a, update("x", "kept"));
        b.crash();
        a.wipeData();
        sim.network().heal();
        sim.runFor(5_000);
        assertThat(cluster.read(c, Moment.NOW, "x").failure().reason()).isEqualTo(Failure.Reason.UNAVAILABLE);
        b.restart();
        cluster.awaitWhole();
        b.crash();
        assertThat(cluster.values(c, "x")).containsExactly("kept");
    }

    @Test
    void versionsDecisionsAndFloorsOutliveEveryNodeThatHeldThem() {
        Pending<Receipt> write = cluster.write(a, 0, update("x", 1));
        long time = timeOf(write);
        long ahead = time + 200_000_000;
        cluster.read(a, new Moment.At(ahead), "x").get();
        for (SimNode old : List.of(a, b, c)) {
            sim.join();
            sim.awaitAgreement();
            sim.leave(old);
            sim.await(old + " has left", () -> old.cluster().hasLeft());
            old.crash();
            sim.awaitAgreement();
        }
        SimNode heir = cluster.node(5);
        assertThat(cluster.status(heir, write.get().id()).get()).isEqualTo(new Outcome.Committed(time));
        assertThat(timeOf(cluster.write(heir, time, update("x", 2)))).isGreaterThan(ahead);
        assertThat(cluster.values(heir, new Moment.At(time), "x")).containsExactly("1");
    }

    @Test
    void aNodeStartedFromAnOldCopyCopiesBackBeforeItVotes() {
        MemoryStore old = a.disk().backup();
        sim.isolate(c);
        cluster.put(a, update("x", "kept"));
        sim.runFor(5_000);
        a.restore(old);
        sim.await("a is readmitted", () -> a.cluster().state().isFilling(a.id()));
        b.crash();
        sim.network().heal();
        sim.runFor(3_000);
        assertThat(cluster.read(c, Moment.NOW, "x").failure().reason()).isEqualTo(Failure.Reason.UNAVAILABLE);
        b.restart();
        cluster.awaitWhole();
        b.crash();
        assertThat(cluster.values(c, "x")).containsExactly("kept");
    }

    @Test
    void aDeadMemberCanBeRemovedByForce() {
        sim.isolate(b);
        cluster.put(a, update("x", "kept"));
        c.crash();
        sim.network().heal();
        sim.awaitLinks();
        sim.change((members, reply) -> members.leave(new Exit(c.id(), null, true), reply));
        sim.join();
        cluster.awaitWhole();
        a.crash();
        assertThat(cluster.values(b, "x")).containsExactly("kept");
    }

    @Test
    void aMemberThatWasMarkedDownDuringAMoveCopiesBackBeforeItVotes() {
        c.crash();
        fill(100);
        sim.change((members, reply) -> members.markDown(c.id(), reply));
        sim.join();
        sim.awaitAgreement();
        c.restart();
        sim.await(
                "c has the new ring", () -> c.cluster().state().ring().members().size() == 4);
        assertThat(c.disk().row(Bytes.utf8("tm"))).isNull();
        cluster.awaitWhole();
        a.crash();
        assertThat(cluster.scan(c, Scan.latest(BUCKET, Moment.NOW, 1_000))).hasSize(100);
    }

    @Test
    void aMoveWaitsForADownMemberThatHoldsTheOnlyCopy() {
        sim.createType("single", "transactional", true, "n_val", 1);
        List<Key> keys = IntStream.range(0, 50)
                .mapToObj(i -> SimCluster.key("single", "k" + i))
                .toList();
        long time = cluster.put(a, keys.stream().map(Op::delete).toArray(Op[]::new));
        c.crash();
        sim.awaitLinks();
        sim.change((members, reply) -> members.markDown(c.id(), reply));
        sim.join();
        sim.runFor(10_000);
        assertThat(a.cluster().unfinishedHandovers()).contains("transactions");
        c.restart();
        cluster.awaitWhole();
        assertThat(cluster.read(a, Moment.NOW, keys).get().rows()).allMatch(row -> row.time() == time);
    }

    @Test
    void formerOwnersDeleteTheirCopies() {
        fill(100);
        sim.join();
        sim.awaitAgreement();
        sim.poll(
                "three copies remain",
                () -> sim.nodes().stream()
                                .mapToInt(node -> versionsOn(node).size())
                                .sum()
                        == 300);
        assertThat(versionsOn(cluster.node(3))).isNotEmpty();
    }

    @Test
    void aBackupTakenUnderLoadRestoresWholeTransactionsIntoAnotherRing() {
        Bank bank = new Bank(cluster, 10);
        bank.addClients(6, 0, 0);
        sim.runFor(300);
        Dataset dataset = createDataset("early", Moment.NOW).get();
        sim.runFor(300);
        long time = cluster.<Long>call(b, (layer, reply) -> layer.seal(TIMEOUT_MILLIS, reply))
                .get();
        List<Bytes> records = new ArrayList<>();
        for (SimNode node : sim.nodes()) {
            Archive.export(node.disk().backup(), time, records::add);
            sim.runFor(20);
        }

        TxnCluster restored = new TxnCluster(new SimCluster(2, "ring_size=16"), 4, "history", 30);
        SimNode node = restored.node(3);
        restored.<Done>call(node, (layer, reply) -> layer.beginRestore(time, List.of(dataset), reply))
                .get();
        restored.<Done>call(node, (layer, reply) -> layer.restore(records, TIMEOUT_MILLIS, reply))
                .get();
        assertThat(restored.scan(node, Scan.latest(BUCKET, Moment.NOW, 100)))
                .hasSize(10)
                .isEqualTo(cluster.scan(a, Scan.latest(BUCKET, new Moment.At(time), 100)));
        Scan early = Scan.latest(BUCKET, new Moment.Named("early"), 100);
        assertThat(restored.scan(node, early)).isEqualTo(cluster.scan(a, early));
        assertThat(restored.status(
                                node,
                                TxnId.random(time - 100_000, sim.simulation().random()))
                        .get())
                .isEqualTo(new Outcome.Expired());
        assertThat(restored.put(node, Op.delete(key("account0")))).isGreaterThan(time);
    }

    private void fill(int count) {
        for (int from = 0; from < count; from += 100) {
            cluster.put(
                    a,
                    IntStream.range(from, from + 100)
                            .mapToObj(i -> update("k" + i, i))
                            .toArray(Op[]::new));
        }
        cluster.awaitNoLocks();
    }

    private Pending<Dataset> createDataset(String name, Moment at) {
        return cluster.call(a, (layer, reply) -> layer.createDataset(name, List.of(BUCKET), at, reply));
    }
}
