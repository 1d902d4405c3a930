package dev.rondel.lab.query;

import static dev.rondel.lab.query.Asking.BUCKET;
import static dev.rondel.lab.query.Asking.KEYS;
import static dev.rondel.lab.query.Asking.names;
import static dev.rondel.lab.query.Asking.next;
import static dev.rondel.lab.query.Asking.open;
import static dev.rondel.lab.query.Asking.rest;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.query.Coverage;
import dev.rondel.vnode.query.Hits;
import dev.rondel.vnode.query.Listing;
import dev.rondel.vnode.query.Search;
import dev.rondel.vnode.query.Slice;
import dev.rondel.vnode.query.TermFilter;
import dev.rondel.vnode.query.Window;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A listing does only the work that its reader asks for, and is complete or ends in an error. */
class ListingFaultsTest {
    private final SimCluster sim = Asking.cluster(5, 5, "anti_entropy=passive");
    private final SimNode asked = sim.node(0);

    private long steps() {
        return sim.total(Counts.Event.VNODE_INDEX_READS);
    }

    @Test
    void nothingIsReadForAReaderThatStallsOrHasGone() {
        List<String> all = Asking.fill(sim, 300);
        Listing stalled = open(asked, KEYS, Window.all(0));
        List<String> first = names(next(asked, stalled).get());
        assertThat(first).hasSizeLessThan(100);
        long before = steps();
        sim.runFor(70_000);
        assertThat(steps()).isEqualTo(before);
        assertThat(names(rest(asked, stalled))).isEqualTo(all.subList(first.size(), all.size()));

        Search fruitless = Search.keys(BUCKET, null, null, new TermFilter(Bytes.utf8("[a-z]{50}")));
        Listing left = open(asked, fruitless, Window.all(0));
        long start = steps();
        next(asked, left);
        sim.await("the search is under way", () -> steps() > start + 2);
        left.abandon();
        sim.runFor(1000);
        assertThat(steps() - start).isLessThan(8);
        assertThat(names(asked, fruitless)).isEmpty();
        assertThat(steps() - start).isGreaterThan(20);
    }

    @Test
    void aPageTakesOneStepOnEachOfAFewNodes() {
        List<String> all = Asking.fill(sim, 300);
        long before = steps();
        Search tail = Search.keys(BUCKET, Bytes.utf8("0200"), Bytes.utf8("1"), null);
        assertThat(names(rest(asked, open(asked, tail, new Window(null, null, 3, 0)))))
                .isEqualTo(all.subList(200, 203));
        assertThat(steps() - before).isLessThanOrEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4})
    void otherReplicasTakeOverFromNodesThatFailMidway(int victim) {
        List<String> all = Asking.fill(sim, 200);
        Listing listing = open(asked, KEYS, Window.all(0));
        List<String> got = new ArrayList<>(names(next(asked, listing).get()));
        sim.node(victim).crash();
        got.addAll(names(next(asked, listing).get()));
        sim.node(victim % 4 + 1).pause();
        got.addAll(names(rest(asked, listing)));
        assertThat(got).isEqualTo(all);
    }

    @Test
    void losingEveryReplicaOfAPartitionEndsInAnError() {
        Asking.fill(sim, 300);
        Listing listing = open(asked, KEYS, Window.all(0));
        Pending<Hits> batch = next(asked, listing);
        assertThat(batch.get().isLast()).isFalse();
        for (int i = 1; i < 5; i++) sim.node(i).crash();
        while (batch.succeeds()) {
            assertThat(batch.get().isLast()).isFalse();
            batch = next(asked, listing);
        }
        assertThat(batch.failure().message()).startsWith("insufficient_vnodes_available");
    }

    @Test
    void aDeadlineEndsAListingThatWaits() {
        for (int i = 1; i < 5; i++) sim.node(i).pause();
        assertThat(next(asked, open(asked, KEYS, Window.all(100))).failure().reason())
                .isEqualTo(Failure.Reason.TIMEOUT);
    }

    @Test
    void aListingOutlivesAChangeOfTheRing() {
        List<String> all = Asking.fill(sim, 200);
        Listing listing = open(asked, KEYS, Window.all(0));
        List<String> got = new ArrayList<>(names(next(asked, listing).get()));
        sim.join();
        sim.awaitHandoff();
        got.addAll(names(rest(asked, listing)));
        assertThat(got).isEqualTo(all);
    }

    @Test
    void aNodeThatLostItsDataIsNotAsked() {
        List<String> all = Asking.fill(sim, 40);
        asked.wipeData();
        asked.disk().setStalled(true);
        sim.await("it serves", asked::isReady);
        assertThat(names(asked, KEYS)).isEqualTo(all);
    }

    @Test
    void aNodeThatIsOwedWritesIsNotAsked() {
        SimNode late = sim.node(1);
        late.crash();
        sim.awaitLinks();
        List<String> all = Asking.fill(sim, 300);
        late.restart();
        sim.await("it serves", late::isReady);
        assertThat(names(late, KEYS)).isEqualTo(all);
    }

    @Test
    void aNodeThatDroppedADamagedValueIsNotAskedUntilItIsRepaired() {
        List<String> all = Asking.fill(sim, 3);
        Key key = Asking.key(all.get(0));
        SimNode harmed = sim.primaries(key).get(0);
        harmed.damage(key);
        harmed.data().values().open(harmed.idOf(key));
        sim.runFor(600);
        for (SimNode node : sim.nodes()) assertThat(names(node, KEYS)).isEqualTo(all);
        assertThat(harmed.data().counts().total(Counts.Event.VNODE_INDEX_READS)).isZero();

        harmed.data().scrub().repairNow();
        sim.runFor(5_000);
        assertThat(names(harmed, KEYS)).isEqualTo(all);
        assertThat(harmed.data().counts().total(Counts.Event.VNODE_INDEX_READS)).isPositive();
    }

    @Test
    void replicasThatARaisedNValAddedAreNotAskedUntilFilled() {
        sim.updateType("plain", "n_val", 1);
        sim.awaitHandoff();
        List<String> all = Asking.fill(sim, 40);
        sim.change((cluster, reply) -> cluster.updateType(BUCKET.type(), SimCluster.props("n_val", 5), reply));
        assertThat(names(asked, KEYS)).isEqualTo(all);
    }

    @Test
    void substitutesForASliceHoldItsKeysOnOtherNodes() {
        Asking.fill(sim, 60);
        List<Slice> plan = Asking.plan(asked, new Coverage.Order(BUCKET, 10, null, List.of()));
        assertThat(plan).hasSize(10);
        Slice lost = plan.get(9);
        Slice avoided = plan.get(0);
        List<Slice> substitutes = Asking.plan(asked, new Coverage.Order(BUCKET, 0, lost, List.of(avoided)));
        assertThat(substitutes).extracting(Slice::node).doesNotContain(lost.node(), avoided.node());
        assertThat(Asking.namesIn(asked, KEYS, substitutes))
                .isNotEmpty()
                .isEqualTo(Asking.namesIn(asked, KEYS, List.of(lost)));
    }
}
