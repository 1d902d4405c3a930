package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Draft;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A set of 5,000 members of 100 bytes: a, b and c are its primaries, and d would stand in. */
class LargeValuesTest {
    private static final int MEMBERS = 5_000;

    private final SimCluster sim = new SimCluster(1).form(4);
    private final Key key = SimCluster.key("sets", "k");
    private SimNode a;
    private SimNode b;
    private SimNode c;
    private SimNode d;

    @BeforeEach
    void fill() {
        sim.createType("sets", "datatype", "set");
        List<SimNode> order = sim.preferenceList(key);
        a = order.get(0);
        b = order.get(1);
        c = order.get(2);
        d = order.get(3);
        addMembers(0, MEMBERS);
    }

    private void addMembers(int from, int to) {
        for (int start = from; start < to; start += 100) {
            String[] members = IntStream.range(start, start + 100)
                    .mapToObj("%0100d"::formatted)
                    .toArray(String[]::new);
            a.client().w(3).update(key, Kind.SET, Ops.add(members)).get();
        }
    }

    private static List<RawRow> rows(SimNode node) {
        return node.disk().rows(Bytes.utf8("v"));
    }

    /** riak#483. */
    @Test
    void anAddCostsWhatItDoesInASmallSet() {
        sim.createType("tiny", "datatype", "set", "composition", "reference");
        long[] small = costOfAnAdd(SimCluster.key("tiny", "k"));
        long[] large = costOfAnAdd(key);
        assertThat(large[0]).as("changes to the store").isLessThanOrEqualTo(small[0] * 3 / 2);
        assertThat(large[1]).as("bytes sent").isLessThanOrEqualTo(small[1] * 3 / 2);
    }

    private long[] costOfAnAdd(Key set) {
        SimClient client = sim.primaries(set).get(0).client().w(3);
        client.update(set, Kind.SET, Ops.add("first")).get();
        long[] cost = {0, -sim.total(Counts.Event.REPLICA_BYTES_SENT)};
        sim.nodes()
                .forEach(node ->
                        node.disk().watch(batch -> cost[0] += batch.changes().size()));
        client.update(set, Kind.SET, Ops.add("second")).get();
        return new long[] {cost[0], cost[1] + sim.total(Counts.Event.REPLICA_BYTES_SENT)};
    }

    @Test
    void aFallbackHoldsAndHandsOverOnlyWhatWasMissed() {
        c.crash();
        sim.awaitLinks();
        for (int i = 0; i < 10; i++)
            a.client().w(3).update(key, Kind.SET, Ops.add("new" + i)).get();
        assertThat(d.client().r(3).fetch(key, Kind.SET, Selection.NOTHING).get().count())
                .isEqualTo(MEMBERS + 10);
        assertThat(d.localValue(key, Kind.SET).count()).isEqualTo(10);

        sim.heal();
        sim.awaitHandoff();
        assertThat(c.localValue(key, Kind.SET).count()).isEqualTo(MEMBERS + 10);
        assertThat(sim.total(Counts.Event.STATE_MERGES)).isZero();
        assertThat(sim.total(Counts.Event.REPAIR_BYTES_SENT)).isLessThan(8 << 10);
        assertThat(rows(d)).isEmpty();
    }

    @Test
    void moreDeltasThanOneStepMayPassAreStillFound() {
        c.crash();
        sim.awaitLinks();
        Bytes seen = a.client().fetch(key, Kind.SET, Selection.NOTHING).get().context();
        // With a context, each has a delta of its own.
        assertThat(IntStream.range(0, 9_000)
                        .mapToObj(i -> a.client().update(key, Kind.SET, Ops.add("new" + i % 10), seen))
                        .toList())
                .allMatch(Pending::succeeds);
        sim.isolate(a);
        sim.isolate(b);
        c.restart();
        sim.poll("d has handed over", () -> !d.holds(key));

        assertThat(c.hashOf(key)).isEqualTo(a.hashOf(key));
        assertThat(sim.total(Counts.Event.STATE_MERGES)).isZero();
    }

    @Test
    void aFallbackKeepsNoEndlessLogOfASmallValue() {
        sim.createType("maps", "datatype", "map");
        Key map = SimCluster.key("maps", "k");
        List<SimNode> order = sim.preferenceList(map);
        int rowsBefore = rows(order.get(3)).size();
        order.get(2).crash();
        sim.awaitLinks();
        for (int i = 0; i < 120; i++) {
            Operation assign = Ops.fields(Ops.at("r", Kind.REGISTER, Ops.assign(i + "v".repeat(256 << 10))));
            order.get(0).client().w(3).update(map, Kind.MAP, assign).get();
        }
        assertThat(rows(order.get(3))).hasSizeLessThan(rowsBefore + 100);

        sim.heal();
        sim.awaitHandoff();
        assertThat(order.get(2).hashOf(map)).isEqualTo(order.get(0).hashOf(map));
    }

    @Test
    void deletingTheKeyReclaimsItsRowsAndLog() {
        a.client().w(3).update(key, Kind.SET, new Operation.Clear()).get();
        assertThat(b.client().fetch(key, Kind.SET).get().found()).isFalse();
        assertThat(sim.nodes()).allMatch(node -> rows(node).isEmpty());
    }

    @Test
    void aLostRowIsNotMergedAsARemove() {
        b.disk().memory().loseRow(rows(b).get(MEMBERS / 2).key());
        a.crash();
        c.wipeData();
        sim.poll("b finds its damage", () -> !b.holds(key));
        sim.heal();
        sim.awaitAgreement();
        sim.awaitConvergence(key);
        assertThat(List.of(a, b, c))
                .allMatch(node -> node.localValue(key, Kind.SET).names().size() == MEMBERS);
    }

    @Test
    void aStateMergeThatFailsClosesItsSourcesSnapshot() {
        c.wipeData();
        sim.await("a merge has begun", () -> Residue.isStaging(c));
        c.disk().memory().setFull(true);
        long failedAt = sim.simulation().nowMillis();
        sim.await(
                "the snapshots are closed",
                () -> sim.nodes().stream().allMatch(node -> node.disk().openSnapshots() == 0));
        assertThat(sim.simulation().nowMillis() - failedAt)
                .as("far less than a session may idle")
                .isLessThan(2_000);
    }

    @Test
    void aCrashInAStateMergeLeavesNothingOfIt() {
        c.wipeData();
        sim.await("some rows are staged", () -> Residue.isStaging(c) && !rows(c).isEmpty());
        sim.isolate(c);
        c.crash(c.disk().unsyncedBatches());
        c.restart();
        assertThat(Residue.isStaging(c)).isFalse();
        assertThat(rows(c)).isEmpty();

        sim.heal();
        sim.awaitConvergence(key);
        assertThat(c.localValue(key, Kind.SET).names()).hasSize(MEMBERS);
    }

    @Test
    void anUpdatePastALimitAppliesNothing() {
        long before = a.hashOf(key);
        String[] members = IntStream.rangeClosed(0, Draft.MAX_EFFECTS)
                .mapToObj(String::valueOf)
                .toArray(String[]::new);
        assertThat(a.client().update(key, Kind.SET, Ops.add(members)).failure().reason())
                .isEqualTo(Failure.Reason.REFUSED);
        assertThat(List.of(a, b, c)).allMatch(node -> node.hashOf(key) == before);
    }
}
