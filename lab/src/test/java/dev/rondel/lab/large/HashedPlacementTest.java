package dev.rondel.lab.large;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketProps;
import dev.rondel.crdt.Draft;
import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Fetched;
import dev.rondel.lab.sim.Ops;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.shard.ShardKeys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HashedPlacementTest {
    private static final Key KEY = SimCluster.key("sets", "k");

    private final SimCluster sim = new SimCluster(7).form(5);
    private final Shards shards = new Shards(sim, KEY);
    private final SimNode node = sim.node(0);

    HashedPlacementTest() {
        sim.createType("sets", "datatype", "set", "placement", "hashed");
    }

    private static List<String> members(int from, int to) {
        return IntStream.range(from, to).mapToObj("member-%06d"::formatted).toList();
    }

    private static Selection named(String... members) {
        return new Selection(
                List.of(),
                new Selection.Named(
                        Stream.of(members).map(Bytes::utf8).map(Field::member).toList()));
    }

    private Pending<Bytes> add(List<String> members) {
        return node.client().update(KEY, Kind.SET, Ops.change(members, List.of()));
    }

    private List<String> read() {
        return sim.node(1).client().fetch(KEY, Kind.SET).get().names();
    }

    @Test
    void anUpdateWritesOnlyTheShardsThatItTouches() {
        add(List.of("a")).get();
        assertThat(shards.written()).hasSize(1);
        add(List.of("a", "b")).get();
        shards.awaitTidy();
        assertThat(shards.written()).hasSize(2);
    }

    @Test
    void anUpdateBehindAStalledOneKeepsItsOwnDeadline() {
        sim.nodes().stream().skip(1).forEach(SimNode::pause);
        add(members(0, 50));
        long start = sim.simulation().nowMillis();

        Pending<Bytes> hurried =
                node.client().timeout(100).update(KEY, Kind.SET, Ops.change(members(50, 100), List.of()));
        assertThat(hurried.failure().reason()).isEqualTo(Failure.Reason.TIMEOUT);
        assertThat(sim.simulation().nowMillis() - start).isLessThan(200);

        for (int round = 0; round < 3; round++) {
            List<Pending<Bytes>> retries = Stream.generate(() ->
                            node.client().timeout(100).update(KEY, Kind.SET, Ops.change(members(50, 60), List.of())))
                    .limit(2000)
                    .toList();
            assertThat(retries)
                    .as("those that have timed out take no place in the queue")
                    .allMatch(retry -> retry.failure().reason() == Failure.Reason.TIMEOUT);
        }
    }

    @Test
    void aStoredShardMapsBackToItsKeyAndTellsIfItIsLive() {
        add(members(0, 100)).get();
        node.client().update(KEY, Kind.SET, new Operation.Clear()).get();
        add(List.of("a")).get();
        shards.awaitTidy();
        BucketProps props = node.idOf(KEY).props();
        assertThat(shards.written())
                .allMatch(key -> ShardKeys.parentOf(key.name(), props).equals(KEY.name()));
        assertThat(shards.written())
                .filteredOn(key -> {
                    SimNode primary = sim.primaries(key).get(0);
                    return ShardKeys.isLive(primary.local(key).rowsIn(primary.disk()), props);
                })
                .hasSize(1);
    }

    @Test
    void aMembershipTestAsksOneShardAndItsContextRemovesWhatItShowed() {
        add(members(0, 200)).get();
        shards.awaitTidy();
        long gets = sim.total(Counts.Event.VNODE_GETS);
        Fetched one = node.client().fetch(KEY, Kind.SET, named("member-000007")).get();
        assertThat(sim.total(Counts.Event.VNODE_GETS) - gets).isEqualTo(2);

        Failure other = node.client()
                .update(KEY, Kind.SET, Ops.change(List.of(), members(0, 200)), one.context())
                .failure();
        assertThat(other.message()).contains("other parts of this hashed value");
        node.client()
                .update(KEY, Kind.SET, Ops.remove("member-000007"), one.context())
                .get();
        assertThat(read()).hasSize(199).doesNotContain("member-000007");
    }

    @Test
    void anUpdateWhoseCoordinatorDiedIsReadWholeAndFinishedUnaided() {
        add(members(0, 50));
        sim.await(
                "the home has the update",
                () -> !shards.written().isEmpty()
                        && sim.members().stream()
                                        .filter(member ->
                                                member.holds(shards.written().get(0)))
                                        .count()
                                > 1);
        node.crash();
        Fetched counted = sim.node(1)
                .client()
                .r(3)
                .fetch(KEY, Kind.SET, Selection.NOTHING)
                .get();
        assertThat(counted.count()).isEqualTo(50);
        assertThat(shards.written()).hasSize(1);
        assertThat(sim.node(2)
                        .client()
                        .atLeast(counted.context())
                        .fetch(KEY, Kind.SET)
                        .get()
                        .names())
                .isEqualTo(members(0, 50));
        sim.heal();
        shards.awaitTidy();
        assertThat(shards.storedNames(Kind.SET)).isEqualTo(members(0, 50));
    }

    @Test
    void readsUnderAStreamOfSpanningUpdatesAllSucceedAndShowWholeUpdates() {
        List<Pending<Bytes>> updates = new ArrayList<>();
        for (int i = 0; i < 150; i++) {
            updates.add(sim.node(i % 5)
                    .client()
                    .update(KEY, Kind.SET, Ops.change(members(i * 10, i * 10 + 10), List.of())));
        }
        Set<Long> counts = new HashSet<>();
        while (!updates.stream().allMatch(Pending::isOver))
            counts.add(
                    node.client().fetch(KEY, Kind.SET, Selection.NOTHING).get().count());
        assertThat(counts).hasSizeGreaterThan(5).allMatch(count -> count % 10 == 0);
        assertThat(updates).allMatch(Pending::succeeds);
    }

    @Test
    void aLargeValueStreamsInBoundedPagesFromOneMoment() {
        for (int from = 0; from < 30_000; from += 10_000)
            add(members(from, from + 10_000)).get();
        ReadOptions options = node.client().readOptions(KEY);
        Page page = node.client()
                .<Page>request(reply -> node.data().fetch(KEY, Kind.SET, Selection.ALL, options, reply))
                .get();
        node.client().update(KEY, Kind.SET, new Operation.Clear()).get();
        List<String> names = new ArrayList<>();
        while (true) {
            assertThat(page.elements()).hasSizeLessThan(10_000);
            page.elements().forEach(element -> names.add(element.field().name().toUtf8()));
            Page.Rest rest = page.rest();
            if (rest == null) break;
            sim.runFor(20_000);
            page = node.client().request(rest::next).get();
        }
        assertThat(names).isEqualTo(members(0, 30_000));
        shards.awaitTidy();
        assertThat(shards.storedNames(Kind.SET)).isEmpty();
    }

    @Test
    void aReadAtLeastAWriteIncludesItOrFails() {
        sim.isolate(node);
        sim.awaitLinks();
        Bytes written = add(members(0, 20)).get();
        assertThat(sim.node(1)
                        .client()
                        .atLeast(written)
                        .fetch(KEY, Kind.SET)
                        .failure()
                        .message())
                .contains("at_least");
        sim.heal();
        sim.awaitHandoff();
        assertThat(sim.node(1)
                        .client()
                        .r(1)
                        .atLeast(written)
                        .fetch(KEY, Kind.SET)
                        .get()
                        .names())
                .isEqualTo(members(0, 20));
    }

    @Test
    void aRefusedUpdateAppliesNothing() {
        Failure absent = node.client()
                .update(KEY, Kind.SET, Ops.change(members(0, 50), List.of("absent")))
                .failure();
        assertThat(absent.notPresent()).isEqualTo(Field.member(Bytes.utf8("absent")));
        assertThat(add(members(0, Draft.MAX_EFFECTS + 1)).failure().message()).contains("at most 100000 members");
        assertThat(node.client().put(KEY, "an object").failure().message()).contains("only values of its datatype");
        assertThat(node.client()
                        .update(KEY, Kind.SET, Ops.add("a"), Bytes.utf8("junk"))
                        .failure()
                        .reason())
                .isEqualTo(Failure.Reason.BAD_CONTEXT);
        assertThat(shards.written()).isEmpty();
    }

    @Test
    void updatesStayWholeWhileShardsMoveToANewMember() {
        add(members(0, 100)).get();
        sim.join();
        for (int from = 100; from < 600; from += 10) {
            add(members(from, from + 10)).get();
            assertThat(read()).isEqualTo(members(0, from + 10));
        }
        shards.awaitTidy();
        assertThat(shards.storedNames(Kind.SET)).isEqualTo(members(0, 600));
    }

    @Test
    void losingEveryCopyOfOneShardLeavesTheRestReadableAndWritable() {
        add(members(0, 100)).get();
        shards.awaitTidy();
        Key lost = shards.keys().get(3);
        List<String> gone =
                sim.primaries(lost).get(0).localValue(lost, Kind.SET).names();
        for (SimNode primary : sim.primaries(lost)) primary.data().values().remove(primary.idOf(lost), new Batch());
        assertThat(read()).hasSize(100 - gone.size()).doesNotContainAnyElementsOf(gone);
        add(members(0, 100)).get();
        assertThat(read()).isEqualTo(members(0, 100));
    }
}
