package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Updates of one key that reach a node together. Nodes are named by their place in the key's preference list. */
class AdditionsTest {
    private static final int PRIMARY = 0;
    private static final int NO_PRIMARY = 3;

    private final SimCluster sim = new SimCluster(1).form(4);

    private Key key(String dataType) {
        sim.createType("t", "datatype", dataType);
        return SimCluster.key("t", "k");
    }

    private List<Pending<Bytes>> together(int place, Key key, Kind kind, Stream<Operation> operations) {
        SimClient client = sim.preferenceList(key).get(place).client();
        return operations.map(operation -> client.update(key, kind, operation)).toList();
    }

    private SimNode settled(Key key) {
        sim.awaitConvergence(key);
        return sim.primaries(key).getLast();
    }

    private long dots(Key key) {
        return settled(key).local(key).summary().context().dotCount();
    }

    @ParameterizedTest
    @ValueSource(ints = {PRIMARY, NO_PRIMARY})
    void incrementsShareOneDot(int place) {
        Key key = key("counter");
        assertThat(together(place, key, Kind.COUNTER, Stream.of(5L, -2L, 40L).map(Ops::increment)))
                .allMatch(Pending::succeeds);
        assertThat(settled(key).localValue(key, Kind.COUNTER).number()).isEqualTo(43);
        assertThat(dots(key)).isOne();
    }

    @Test
    void additionsToTheSameFieldsAllCount() {
        Key key = key("map");
        Stream<Operation> operations = Stream.of("x", "y", "x")
                .map(member -> Ops.fields(
                        Ops.at("count", Kind.COUNTER, Ops.increment(1)), Ops.at("set", Kind.SET, Ops.add(member))));
        assertThat(together(PRIMARY, key, Kind.MAP, operations)).allMatch(Pending::succeeds);
        assertThat(settled(key).localValue(key, Kind.MAP).byPath())
                .containsEntry("count", "3")
                .containsOnlyKeys("count", "set", "set/x", "set/y");
        assertThat(dots(key)).isOne();
    }

    @Test
    void aMemberCanBeRemovedWithoutThoseThatShareItsDot() {
        Key key = key("set");
        Bytes context = together(PRIMARY, key, Kind.SET, Stream.of(Ops.add("x"), Ops.add("y")))
                .getFirst()
                .get();
        sim.node(1).client().update(key, Kind.SET, Ops.remove("x"), context).get();
        assertThat(settled(key).localValue(key, Kind.SET).byPath()).containsOnlyKeys("y");
    }

    @ParameterizedTest
    @ValueSource(ints = {PRIMARY, NO_PRIMARY})
    void oneThatIsRefusedFailsAlone(int place) {
        Key key = key("map");
        Stream<Operation> operations = Stream.of(1L, Long.MAX_VALUE, 2L)
                .map(amount -> Ops.fields(Ops.at("count", Kind.COUNTER, Ops.increment(amount))));
        List<Pending<Bytes>> writes = together(place, key, Kind.MAP, operations);
        assertThat(writes).map(Pending::succeeds).containsExactly(true, false, true);
        assertThat(writes.get(1).failure().reason()).isEqualTo(Failure.Reason.REFUSED);
        assertThat(settled(key).localValue(key, Kind.MAP).byPath()).isEqualTo(Map.of("count", "3"));
    }

    @Test
    void amountsThatPass64BitsTogetherDoNotWrapAround() {
        Key key = key("counter");
        Stream<Operation> operations = Stream.of(Long.MAX_VALUE, Long.MAX_VALUE).map(Ops::increment);
        assertThat(together(PRIMARY, key, Kind.COUNTER, operations))
                .map(Pending::succeeds)
                .containsExactly(true, false);
        assertThat(settled(key).localValue(key, Kind.COUNTER).number()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void eachKeepsItsOwnQuorum() {
        Key key = key("counter");
        SimNode node = sim.preferenceList(key).get(PRIMARY);
        sim.isolate(sim.preferenceList(key).get(1));
        sim.awaitLinks();
        List<Pending<Bytes>> writes = IntStream.of(0, 3, 0)
                .mapToObj(pw -> node.client().pw(pw).update(key, Kind.COUNTER, Ops.increment(1)))
                .toList();
        assertThat(writes).map(Pending::succeeds).containsExactly(true, false, true);
        assertThat(node.localValue(key, Kind.COUNTER).number()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3, 4, 6, 8})
    void allCountOnceWheneverTheirPrimaryDies(int millis) {
        Key key = key("counter");
        SimNode drafter = sim.preferenceList(key).get(PRIMARY);
        List<Pending<Bytes>> writes =
                together(NO_PRIMARY, key, Kind.COUNTER, Stream.of(1L, 10L, 100L).map(Ops::increment));
        sim.runFor(millis);
        drafter.crash(Integer.MAX_VALUE);
        assertThat(writes).allMatch(Pending::succeeds);
        drafter.restart();
        assertThat(settled(key).localValue(key, Kind.COUNTER).number()).isEqualTo(111);
    }
}
