package dev.rondel.lab.large;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Fetched;
import dev.rondel.lab.sim.Ops;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What large values cost in space and traffic, and what happens at their limits. */
class LargeValueLimitsTest {
    private static final Key KEY = SimCluster.key("t", "k");

    private final SimCluster sim = new SimCluster(11).form(4);
    private final Shards shards = new Shards(sim, KEY);
    private final SimNode node = sim.node(0);

    private void createHashed(String dataType, int shardCount) {
        sim.createType("t", "datatype", dataType, "placement", "hashed", "shards", shardCount);
    }

    private static Operation add(int from, int to, int padding) {
        String tail = "x".repeat(padding);
        return Ops.change(
                IntStream.range(from, to).mapToObj(i -> (1_000_000 + i) + tail).toList(), List.of());
    }

    private static Operation.FieldUpdate count(String name) {
        return Ops.at(name, Kind.COUNTER, Ops.increment(1));
    }

    /** Spans shards, and nests this many maps, counting the outermost. */
    private static Operation nested(int depth) {
        Operation.FieldUpdate inner = count("leaf");
        for (int i = 1; i < depth; i++) inner = Ops.at("m", Kind.MAP, Ops.fields(inner));
        return Ops.fields(count("a"), count("b"), count("c"), inner);
    }

    /** Of rows and recent deltas, on the node that has most. */
    private long storedBytes() {
        return sim.members().stream()
                .mapToLong(member -> member.disk().rows(Bytes.utf8("v")).stream()
                        .mapToLong(row -> row.key().length() + row.value().length())
                        .sum())
                .max()
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"colocated", "hashed"})
    void removingAFieldOrTheKeyReclaimsItsRows(String placement) {
        sim.createType("t", "datatype", "map", "placement", placement);
        Operation subtree = Ops.fields(Ops.at("set", Kind.SET, add(0, 2_000, 50)));
        Operation both = Ops.fields(Ops.at("one", Kind.MAP, subtree), Ops.at("two", Kind.MAP, subtree));
        node.client().update(KEY, Kind.MAP, both).get();
        shards.awaitTidy();
        assertThat(storedBytes()).isGreaterThan(150_000);

        Bytes seen = node.client().get(KEY).get().vclock();
        Operation unseen = Ops.fields(Ops.at("one", Kind.MAP, Ops.fields(count("late"))));
        node.client().update(KEY, Kind.MAP, unseen).get();
        Operation remove =
                new Operation.Fields(List.of(Ops.field("one", Kind.MAP), Ops.field("two", Kind.MAP)), List.of());
        node.client().update(KEY, Kind.MAP, remove, seen).get();
        shards.awaitTidy();
        assertThat(node.client().fetch(KEY, Kind.MAP).get().byPath()).containsOnlyKeys("one", "one/late");
        assertThat(storedBytes()).isLessThan(5_000);

        node.client().update(KEY, Kind.MAP, both).get();
        node.client().update(KEY, Kind.MAP, new Operation.Clear()).get();
        shards.awaitTidy();
        assertThat(storedBytes()).isLessThan(5_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"colocated", "hashed"})
    void anOverDeepUpdateIsRefusedAtEveryNode(String placement) {
        sim.createType("t", "datatype", "map", "placement", placement);
        for (SimNode asked : sim.members()) {
            for (int depth : List.of(Operation.MAX_DEPTH + 1, Operation.MAX_DEPTH + 2, 20_000)) {
                Failure refusal =
                        asked.client().update(KEY, Kind.MAP, nested(depth)).failure();
                assertThat(refusal.reason()).isEqualTo(Failure.Reason.REFUSED);
                assertThat(refusal.message()).contains("32");
            }
        }
        assertThat(shards.written()).isEmpty();
        node.client().update(KEY, Kind.MAP, nested(Operation.MAX_DEPTH)).get();
    }

    @Test
    void aSpanningUpdateOverTheSizeLimitIsRefusedThoughEachPartIsUnderIt() {
        createHashed("set", 4);
        assertThat(node.client()
                        .update(KEY, Kind.SET, add(0, 330, 103_000))
                        .failure()
                        .message())
                .contains("32 MB");
        assertThat(shards.written()).isEmpty();
    }

    @Test
    void aReadWaitsForPartsThatAreTooLargeToLayOver() {
        createHashed("set", 8);
        Pending<Bytes> update = node.client().update(KEY, Kind.SET, add(0, 80, 100_000));
        sim.await("the home has the update", () -> shards.written().stream().anyMatch(sim::hasConverged));
        node.crash();
        assertThat(update.isAnswered()).isFalse();
        assertThat(sim.node(1)
                        .client()
                        .fetch(KEY, Kind.SET, Selection.NOTHING)
                        .get()
                        .count())
                .isEqualTo(80);
    }

    @Test
    void aCommittedDeleteIsFinishedHoweverMuchWasWrittenSince() {
        createHashed("map", 2);
        node.client()
                .update(KEY, Kind.MAP, Ops.fields(count("a"), count("b"), count("c"), count("d")))
                .get();
        shards.awaitTidy();
        node.client().update(KEY, Kind.MAP, new Operation.Clear());
        sim.await(
                "the home has the delete",
                () -> sim.members().stream()
                                .filter(member ->
                                        !member.disk().rows(Bytes.utf8("x")).isEmpty())
                                .count()
                        == 3);
        node.crash();
        Key behind = shards.keys().stream()
                .filter(shard -> sim.primaries(shard).stream()
                        .filter(SimNode::isUp)
                        .allMatch(primary -> primary.localValue(shard, Kind.MAP).found()))
                .findFirst()
                .orElseThrow();
        SimNode writer =
                sim.primaries(behind).stream().filter(SimNode::isUp).findFirst().orElseThrow();
        String name = writer.localValue(behind, Kind.MAP).names().get(0);
        Operation large = Ops.fields(Ops.at(name, Kind.REGISTER, Ops.assign("x".repeat(17 << 20))));
        writer.client().update(KEY, Kind.MAP, large).get();
        sim.heal();
        shards.awaitTidy();
        assertThat(node.client().fetch(KEY, Kind.MAP, Selection.NOTHING).get().count())
                .isEqualTo(1);
    }

    @Test
    void aSlowStreamLastsWhileNoPauseReachesTheIdleLimit() {
        createHashed("set", 64);
        node.client().update(KEY, Kind.SET, add(0, 2_000, 1_000)).get();
        ReadOptions options = node.client().readOptions(KEY);
        Page page = node.client()
                .<Page>request(reply -> node.data().fetch(KEY, Kind.SET, Selection.ALL, options, reply))
                .get();
        int read = page.elements().size();
        for (int pause = 0; page.rest() != null; pause++) {
            sim.runFor(pause == 0 ? 10_000 : pause < 3 ? 58_000 : 0);
            page = node.client().request(page.rest()::next).get();
            assertThat(page.elements()).hasSizeLessThan(300);
            read += page.elements().size();
        }
        assertThat(read).isEqualTo(2_000);
    }

    @Test
    void aPageOfAHashedValueTakesTheSameTrafficAtAnySize() {
        createHashed("set", 16);
        node.client().update(KEY, Kind.SET, add(0, 2_000, 10)).get();
        long small = trafficOfAPage();
        node.client().update(KEY, Kind.SET, add(2_000, 30_000, 10)).get();
        assertThat(trafficOfAPage()).isLessThan(small * 3 / 2);
    }

    private long trafficOfAPage() {
        shards.awaitTidy();
        long before = sim.total(Counts.Event.REPLICA_BYTES_SENT);
        Selection newest = new Selection(List.of(), new Selection.Range(null, null, true, 100, null));
        assertThat(node.client().fetch(KEY, Kind.SET, newest).get().names()).hasSize(100);
        return sim.total(Counts.Event.REPLICA_BYTES_SENT) - before;
    }

    /** A Riak client gets contexts from fetches, object gets, and the read that follows an update with return_body. */
    @Test
    void everyContextOfAWholeReadRemovesInAnyShardAndAnyContextServesAsAtLeast() {
        createHashed("set", 16);
        Bytes narrow = node.client().update(KEY, Kind.SET, Ops.add("a")).get();
        Fetched body = node.client().r(1).atLeast(narrow).fetch(KEY, Kind.SET).get();
        Bytes fetched = node.client().fetch(KEY, Kind.SET).get().context();
        Bytes vclock = node.client().get(KEY).get().vclock();
        Bytes wide = node.client().update(KEY, Kind.SET, add(0, 100, 0)).get();

        Operation removeInAllShards =
                Ops.change(List.of(), node.client().fetch(KEY, Kind.SET).get().names());
        for (Bytes context : new Bytes[] {body.context(), fetched, vclock})
            node.client().update(KEY, Kind.SET, removeInAllShards, context).get();
        assertThat(node.client().fetch(KEY, Kind.SET).get().names())
                .hasSize(100)
                .doesNotContain("a");

        node.client().update(KEY, Kind.SET, new Operation.Clear()).get();
        shards.awaitTidy();
        for (Bytes context : new Bytes[] {narrow, body.context(), fetched, vclock, wide})
            assertThat(sim.node(1)
                            .client()
                            .atLeast(context)
                            .fetch(KEY, Kind.SET)
                            .get()
                            .found())
                    .isFalse();
    }
}
