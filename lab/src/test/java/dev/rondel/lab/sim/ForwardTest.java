package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.protocol.Tokens;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Writes through a node that is no primary of their key. */
class ForwardTest {
    private final SimCluster sim = new SimCluster(1).form(5);
    private final Key key = SimCluster.key("counters", "k");
    private final SimNode drafter;
    private final SimNode forwarder;
    private final SimNode otherForwarder;

    ForwardTest() {
        sim.createType("counters", "datatype", "counter");
        List<SimNode> order = sim.preferenceList(key);
        drafter = order.get(0);
        forwarder = order.get(3);
        otherForwarder = order.get(4);
    }

    static IntStream moments() {
        return IntStream.range(0, 16);
    }

    /** With a context, so that they are not joined into one. */
    private List<Pending<Bytes>> increment(SimNode node, int times) {
        return Stream.generate(() ->
                        node.client().timeout(60_000).update(key, Kind.COUNTER, Ops.increment(1), Tokens.NOTHING_SEEN))
                .limit(times)
                .toList();
    }

    private void assertTotal(long total) {
        sim.awaitConvergence(key);
        assertThat(drafter.localValue(key, Kind.COUNTER).number()).isEqualTo(total);
    }

    @ParameterizedTest
    @MethodSource("moments")
    void eachSucceedsAndCountsOnceWheneverItsPrimaryDies(int millis) {
        List<Pending<Bytes>> writes = Stream.of(increment(forwarder, 5), increment(otherForwarder, 5))
                .flatMap(List::stream)
                .toList();
        sim.runFor(millis);
        drafter.crash(Integer.MAX_VALUE);

        assertThat(writes).allMatch(Pending::succeeds);
        drafter.restart();
        assertTotal(10);
    }

    /** kv#1754. */
    @ParameterizedTest
    @MethodSource("moments")
    void eachSucceedsAndCountsOnceWheneverItsPrimaryPauses(int millis) {
        List<Pending<Bytes>> writes = increment(forwarder, 5);
        sim.runFor(millis);
        drafter.pause();
        // As its silence would, on real links.
        sim.isolate(drafter);

        assertThat(writes).allMatch(Pending::succeeds);
        drafter.resume();
        sim.heal();
        sim.awaitLinks();
        assertThat(increment(drafter, 1)).allMatch(Pending::succeeds);
        assertTotal(6);
    }

    @ParameterizedTest
    @MethodSource("moments")
    void aDraftThatComesBackLateSharesNoDotWithALaterWrite(int millis) {
        increment(drafter, 1).getFirst().get();
        Pending<Bytes> late = increment(forwarder, 1).getFirst();
        sim.runFor(millis);
        forwarder.pause();

        increment(drafter, 1).getFirst().get();
        forwarder.resume();
        late.get();
        assertTotal(3);
    }

    @Test
    void draftsThatNobodyAwaitsHoldUpTheirKeyOnlyOnce() {
        drafter.pause();
        for (int i = 0; i < 20; i++) {
            increment(forwarder, 1);
            sim.runFor(150);
        }
        forwarder.pause();
        drafter.resume();
        sim.runFor(10);
        long start = sim.simulation().nowMillis();

        increment(otherForwarder, 1).getFirst().get();

        assertThat(sim.simulation().nowMillis() - start).isLessThan(1500);
    }

    @ParameterizedTest
    @MethodSource("moments")
    void updatesDraftedTogetherShowWholeOrNotAtAllWhenMessagesAreLost(int millis) {
        sim.createType("maps", "datatype", "map");
        Key map = SimCluster.key("maps", "k");
        List<SimNode> order = sim.preferenceList(map);
        Operation.FieldUpdate a = Ops.at("a", Kind.COUNTER, Ops.increment(1));
        Operation.FieldUpdate b = Ops.at("b", Kind.COUNTER, Ops.increment(1));
        Operation.FieldUpdate c = Ops.at("c", Kind.COUNTER, Ops.increment(1));
        List<Pending<Bytes>> writes = IntStream.range(0, 20)
                .mapToObj(i -> order.get(4)
                        .client()
                        .update(map, Kind.MAP, Ops.fields(a, i % 2 == 0 ? b : c), Tokens.NOTHING_SEEN))
                .toList();
        sim.runFor(millis);
        sim.network().setFaults(0.3, 0, 1);
        writes.forEach(Pending::succeeds);
        sim.network().setFaults(0, 0, 1);
        sim.awaitConvergence(map);

        Map<String, String> counts = order.get(0).localValue(map, Kind.MAP).byPath();
        ToLongFunction<String> count = name -> Long.parseLong(counts.getOrDefault(name, "0"));
        assertThat(count.applyAsLong("a")).isEqualTo(count.applyAsLong("b") + count.applyAsLong("c"));
    }

    @Test
    void aHotKeyKeepsOneActorAndTakesFewRoundTrips() {
        long start = sim.simulation().nowMillis();
        List<Pending<Bytes>> writes = Stream.of(forwarder, drafter, otherForwarder)
                .flatMap(node -> increment(node, 500).stream())
                .toList();

        assertThat(writes).allMatch(Pending::succeeds);
        assertThat(sim.simulation().nowMillis() - start).isLessThan(100);
        assertTotal(1500);
        assertThat(drafter.local(key).summary().context().toString()).matches("\\{\\S+:1-1500}");
    }

    @Test
    void aRefusedUpdateFailsAloneAmongThoseDraftedWithIt() {
        List<Pending<Bytes>> before = increment(forwarder, 3);
        Pending<Bytes> overflow = forwarder
                .client()
                .timeout(60_000)
                .update(key, Kind.COUNTER, Ops.increment(Long.MAX_VALUE), Tokens.NOTHING_SEEN);
        List<Pending<Bytes>> after = increment(forwarder, 3);

        assertThat(overflow.failure().reason()).isEqualTo(Failure.Reason.REFUSED);
        assertThat(before).allMatch(Pending::succeeds);
        assertThat(after).allMatch(Pending::succeeds);
        assertTotal(6);
    }

    @Test
    void anUpdateBehindAStuckDraftKeepsItsOwnDeadline() {
        drafter.pause();
        increment(forwarder, 1);
        long start = sim.simulation().nowMillis();

        Failure failure = forwarder
                .client()
                .timeout(200)
                .update(key, Kind.COUNTER, Ops.increment(1))
                .failure();

        assertThat(failure.reason()).isEqualTo(Failure.Reason.TIMEOUT);
        assertThat(sim.simulation().nowMillis() - start).isLessThan(300);
    }
}
