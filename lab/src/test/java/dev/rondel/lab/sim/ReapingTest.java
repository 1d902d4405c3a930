package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.storage.MemoryStore;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReapingTest {
    private static final long MANY_ROUNDS_MILLIS = 10_000;

    private final Key key = SimCluster.key("plain", "k");
    private final Key set = SimCluster.key("sets", "k");
    private SimCluster sim;
    private SimNode a;
    private SimNode b;
    private SimNode c;

    /** Without anti-entropy, so that it cannot mend what a test is about. The three nodes are the key's primaries. */
    private void form(int size, String... settings) {
        sim = new SimCluster(
                        1,
                        Stream.concat(Stream.of("anti_entropy=passive", "delete_mode=immediate"), Stream.of(settings))
                                .toArray(String[]::new))
                .form(size);
        sim.createType("plain");
        sim.createType("sets", "datatype", "set", "composition", "reference");
        a = sim.primaries(key).get(0);
        b = sim.primaries(key).get(1);
        c = sim.primaries(key).get(2);
    }

    private Bytes putAndDelete(Key doomed) {
        Bytes vclock = a.client().w(3).put(doomed, "old").get();
        return a.client().w(3).delete(doomed, vclock).get();
    }

    private void awaitReaped(Key... keys) {
        sim.poll(
                "the tombstones go",
                () -> sim.members().stream().noneMatch(node -> Stream.of(keys).anyMatch(node::holds)));
    }

    private void assertHeldNowhere(Key gone) {
        assertThat(sim.members()).noneMatch(node -> node.holds(gone));
    }

    @Test
    void aKeyWithADraftUnderWayWaitsForALaterRound() {
        form(3);
        Bytes stored = a.idOf(key).key();
        a.data().site().fence().loanBegins(stored);
        putAndDelete(key);

        sim.runFor(MANY_ROUNDS_MILLIS);
        assertThat(List.of(a, b, c)).allMatch(node -> node.holds(key));
        a.data().site().fence().loanEnds(stored);
        awaitReaped(key);
    }

    /** kv#330, riak#498. */
    @Test
    void tombstonesGoWithNoReadAndLeaveNothing() {
        form(5, "anti_entropy=active");
        List<Key> keys = IntStream.range(0, 1_000)
                .mapToObj(i -> SimCluster.key("plain", "k" + i))
                .toList();
        keys.forEach(this::putAndDelete);
        a.client().put(key, "live").get();
        a.client().w(3).update(set, Kind.SET, Ops.add("x")).get();
        a.client().w(3).update(set, Kind.SET, new Operation.Clear()).get();

        awaitReaped(Stream.concat(keys.stream(), Stream.of(set)).toArray(Key[]::new));
        sim.runFor(30_000);

        for (SimNode node : sim.members()) assertThat(Residue.at(node, keys)).isNull();
        assertThat(sim.total(Counts.Event.VNODE_GETS)).isZero();
        assertThat(a.client().values(key)).containsExactly("live");
    }

    @ParameterizedTest
    @ValueSource(strings = {"keep", "1m"})
    void deleteModeHoldsTombstonesBack(String mode) {
        form(3, "delete_mode=" + mode);
        putAndDelete(key);

        sim.runFor(55_000);
        assertThat(a.holds(key)).isTrue();
        sim.runFor(MANY_ROUNDS_MILLIS);
        assertThat(a.holds(key)).isEqualTo(mode.equals("keep"));
    }

    @Test
    void oneNodeThatIsLoadingABackupHoldsTombstonesBack() {
        form(3);
        c.data().values().remains().hold();
        putAndDelete(key);

        sim.runFor(MANY_ROUNDS_MILLIS);

        assertThat(List.of(a, b, c)).allMatch(node -> node.holds(key));
    }

    /** kv#1094. */
    @Test
    void aTombstoneOnAStoppedFallbackDoesNotDeleteALaterWrite() {
        form(5);
        SimNode fallback = sim.preferenceList(key).get(3);
        Bytes vclock = a.client().w(3).put(key, "old").get();
        c.crash();
        sim.awaitLinks();
        a.client().w(3).delete(key, vclock).get();
        fallback.crash();
        c.restart();
        sim.awaitAgreement();
        assertThat(a.client().r(3).values(key)).isEmpty();
        sim.runFor(MANY_ROUNDS_MILLIS);
        assertThat(List.of(a, b, c)).as("a member is away").allMatch(node -> node.holds(key));

        a.client().w(3).put(key, "new").get();
        fallback.restart();
        sim.awaitHandoff();
        sim.runFor(MANY_ROUNDS_MILLIS);

        assertThat(a.client().r(3).values(key)).containsExactly("new");
    }

    @Test
    void aReplicaThatMissedTheDeleteHoldsBackTheReaping() {
        form(3);
        Bytes vclock = a.client().w(3).put(key, "old").get();
        a.client().nVal(2).delete(key, vclock).get();

        sim.runFor(MANY_ROUNDS_MILLIS);

        assertThat(c.localSiblings(key)).containsExactly("old");
        assertThat(a.client().r(3).values(key)).isEmpty();
        awaitReaped(key);
    }

    @Test
    void aReadRepairThatWaitsInALinkDoesNotBringAReapedKeyBack() {
        form(3);
        Bytes vclock = a.client().nVal(2).put(key, "old").get();
        assertThat(a.client().r(3).values(key)).containsExactly("old");

        holdUp(a, c, () -> sim.await("the repair is sent", () -> sim.total(Counts.Event.READ_REPAIRS) > 0));
        assertThat(c.holds(key)).isFalse();
        a.client().w(3).delete(key, vclock).get();

        assertReapedInTimeAndForGood();
    }

    @Test
    void aWriteThatWaitsInALinkDoesNotBringAReapedKeyBack() {
        form(3);

        holdUp(a, c, () -> a.client().put(key, "old").get());
        a.client().w(3).delete(key, b.client().r(1).get(key).get().vclock()).get();

        assertReapedInTimeAndForGood();
    }

    /** What is sent meanwhile arrives eight seconds late, behind later messages. */
    private void holdUp(SimNode from, SimNode to, Runnable meanwhile) {
        sim.network().delay(from.id(), to.id(), 8_000);
        meanwhile.run();
        sim.network().heal();
    }

    private void assertReapedInTimeAndForGood() {
        sim.runFor(6_000);
        assertHeldNowhere(key);
        sim.runFor(MANY_ROUNDS_MILLIS);
        assertHeldNowhere(key);
    }

    @Test
    void aWriteSurvivesWhereverItFallsInARound() {
        form(3, "anti_entropy=active");
        List<Key> keys = new ArrayList<>();
        for (int millis = 0; millis < 24; millis++) {
            Key object = SimCluster.key("plain", "k" + millis);
            Key members = SimCluster.key("sets", "k" + millis);
            keys.addAll(List.of(object, members));
            putAndDelete(object);
            a.client().w(3).update(members, Kind.SET, Ops.add("old")).get();
            a.client().w(3).update(members, Kind.SET, new Operation.Clear()).get();
            long rounds = sim.total(Counts.Event.REAP_ROUNDS);
            sim.await("a round begins", () -> sim.total(Counts.Event.REAP_ROUNDS) > rounds);
            sim.runFor(millis);
            Pending<Bytes> put = sim.node(millis % 3).client().w(3).put(object, "new");
            sim.node(millis % 3)
                    .client()
                    .w(3)
                    .update(members, Kind.SET, Ops.add("new"))
                    .get();
            put.get();
        }

        for (Key written : keys) {
            sim.awaitConvergence(written);
            boolean isSet = written.bucket().equals(set.bucket());
            assertThat(isSet ? c.localValue(written, Kind.SET).names() : c.localSiblings(written))
                    .containsExactly("new");
        }
    }

    @Test
    void contextsFromBeforeTheReapingStillWork() {
        form(5);
        Bytes vclock = putAndDelete(key);
        Bytes context = a.client().w(3).update(set, Kind.SET, Ops.add("x")).get();
        a.client().w(3).update(set, Kind.SET, new Operation.Clear(), context).get();
        awaitReaped(key, set);

        assertThat(b.client().atLeast(vclock).values(key)).isEmpty();
        a.client().w(3).put(key, "blind").get();
        a.client().w(3).put(key, "with the old vclock", vclock).get();
        a.client().w(3).update(set, Kind.SET, Ops.add("x")).get();
        a.client().w(3).update(set, Kind.SET, Ops.remove("x"), context).get();

        assertThat(b.client().values(key)).containsExactly("blind", "with the old vclock");
        assertThat(b.client().atLeast(context).fetch(set, Kind.SET).get().names())
                .containsExactly("x");
        assertThat(sim.primaries(set))
                .allMatch(node -> node.local(set).summary().deferredDrops() == 1);
        sim.poll(
                "the deferred drop goes",
                () -> sim.members().stream().allMatch(node -> Residue.at(node, List.of(set)) == null));
        assertThat(b.client().r(3).fetch(set, Kind.SET).get().names()).containsExactly("x");
    }

    @Test
    void atLeastDoesNotTakeAWriteOnAStoppedNodeForReaped() {
        form(3);
        putAndDelete(key);
        awaitReaped(key);
        sim.isolate(a);
        sim.awaitLinks();
        Bytes vclock = a.client().put(key, "new").get();

        assertThat(b.client().atLeast(vclock).get(key).failure().reason()).isEqualTo(Failure.Reason.UNAVAILABLE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRestoredDiskDoesNotSpreadReapedKeys(boolean isWrittenToAlone) {
        form(3, "anti_entropy=active");
        sim.createType("single", "n_val", 1);
        Key onlyCopy = SimCluster.key("single", "k");
        Key kept = SimCluster.key("plain", "kept");
        SimNode restored = sim.primaries(onlyCopy).get(0);
        Bytes vclock = a.client().w(3).put(key, "old").get();
        a.client().w(3).update(set, Kind.SET, Ops.add("old")).get();
        a.client().w(3).put(kept, "kept").get();
        a.client().put(onlyCopy, "kept").get();
        MemoryStore old = restored.disk().backup();
        a.client().w(3).delete(key, vclock).get();
        a.client().w(3).update(set, Kind.SET, new Operation.Clear()).get();
        awaitReaped(key, set);

        if (isWrittenToAlone) sim.isolate(restored);
        restored.restore(old);
        if (isWrittenToAlone) {
            sim.await("it serves", restored::isReady);
            restored.client().put(key, "new").get();
            restored.client().update(set, Kind.SET, Ops.add("new")).get();
            restored.restart();
        }
        sim.heal();
        sim.awaitHandoff();
        sim.runFor(30_000);

        List<String> expected = isWrittenToAlone ? List.of("new") : List.of();
        for (SimNode node : sim.members()) {
            assertThat(node.localSiblings(key)).isEqualTo(expected);
            assertThat(node.localValue(set, Kind.SET).names()).isEqualTo(expected);
            assertThat(node.localSiblings(kept)).containsExactly("kept");
        }
        assertThat(a.client().values(onlyCopy)).containsExactly("kept");
    }

    @Test
    void oneOldCopyDoesNotMakeAnotherDropWhatOnlyThatHolds() {
        form(3);
        sim.createType("pairs", "n_val", 2);
        Key pair = SimCluster.key("pairs", "k");
        SimNode older = sim.primaries(pair).get(0);
        SimNode newer = sim.primaries(pair).get(1);
        MemoryStore without = older.disk().backup();
        a.client().w(2).put(pair, "kept").get();
        MemoryStore with = newer.disk().backup();
        putAndDelete(key);
        awaitReaped(key);

        newer.crash();
        older.restore(without);
        sim.awaitLinks();
        sim.change((cluster, reply) -> cluster.markDown(newer.id(), reply));
        sim.runFor(MANY_ROUNDS_MILLIS);
        newer.restore(with);
        sim.runFor(MANY_ROUNDS_MILLIS);

        assertThat(a.client().values(pair)).containsExactly("kept");
    }

    @Test
    void aNewcomerKeepsWhatItBringsToAClusterThatHasReaped() {
        form(3);
        putAndDelete(key);
        awaitReaped(key);
        Key brought = SimCluster.key("default", "k");
        SimNode newcomer = sim.add();
        sim.await("it serves", newcomer::isReady);
        newcomer.client().put(brought, "brought").get();

        newcomer.change((cluster, reply) -> cluster.join(a.id(), reply));
        putAndDelete(key);
        awaitReaped(key);
        sim.change(Cluster::plan);
        sim.change(Cluster::commit);
        sim.awaitHandoff();

        assertThat(a.client().r(3).values(brought)).containsExactly("brought");
    }
}
