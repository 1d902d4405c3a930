package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.storage.MemoryStore;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.StoredObject;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ObjectsTest {
    private final SimCluster sim = new SimCluster(1, "object.siblings.maximum=10").form(3);
    private final SimNode a = sim.node(0);
    private final Key key = SimCluster.key("plain", "k");

    /** kv#679. */
    @ParameterizedTest
    @ValueSource(strings = {"wipe", "damage", "restore"})
    void aWriteThroughANodeThatLostItsCopySurvives(String loss) {
        sim.createType("plain");
        sim.createType("counters", "datatype", "counter");
        sim.createType("sets", "datatype", "set");
        Key counter = SimCluster.key("counters", "k");
        Key set = SimCluster.key("sets", "k");
        MemoryStore old = null;
        Bytes vclock = null;
        for (int i = 0; i < 10; i++) {
            vclock = a.client().w(3).put(key, "old", vclock).get();
            a.client().w(3).update(counter, Kind.COUNTER, Ops.increment(1)).get();
            a.client().w(3).update(set, Kind.SET, Ops.add("old")).get();
            if (i == 2) old = a.disk().backup();
        }
        switch (loss) {
            case "wipe" -> a.wipeData();
            case "restore" -> a.restore(old);
            default -> List.of(key, counter, set).forEach(a::damage);
        }
        sim.awaitAgreement();

        a.client().put(key, "new").get();
        a.client().update(counter, Kind.COUNTER, Ops.increment(1)).get();
        a.client().update(set, Kind.SET, Ops.add("new")).get();

        SimClient reader = sim.node(1).client().r(3);
        assertThat(reader.values(key)).containsExactly("new", "old");
        assertThat(reader.fetch(counter, Kind.COUNTER).get().number()).isEqualTo(11);
        assertThat(reader.fetch(set, Kind.SET).get().names()).containsExactly("new", "old");
    }

    /** kv#746, kv#1648. */
    @Test
    void siblingsAreBoundedByTheWritersAndByTheLimit() {
        sim.createType("plain");
        Bytes[] vclocks = new Bytes[7];
        for (int turn = 0; turn < 70; turn++) {
            SimClient client = sim.node(turn % 3).client().w(3);
            client.put(key, "v" + turn, vclocks[turn % 7]).get();
            StoredObject read = client.get(key).get();
            vclocks[turn % 7] = read.vclock();
            assertThat(read.siblings()).hasSizeLessThanOrEqualTo(7);
        }
        for (int i = 0; i < 3; i++) a.client().put(key, "blind").get();
        assertThat(a.client().put(key, "blind").failure().reason()).isEqualTo(Failure.Reason.TOO_MANY_SIBLINGS);
        a.client().put(key, "resolved", a.client().get(key).get().vclock()).get();
        assertThat(a.client().values(key)).containsExactly("resolved");
    }

    @ParameterizedTest
    @CsvSource({"default, b, b c", "plain, a b, b c", "lww, b, c"})
    void theSiblingRuleDecidesWhatBlindAndStaleWritesLeave(String type, String afterBlind, String afterStale) {
        sim.createType("plain");
        sim.createType("lww", "allow_mult", false);
        Key typed = SimCluster.key(type, "k");
        Bytes first = a.client().put(typed, "a").get();
        a.client().put(typed, "b").get();
        assertThat(a.client().values(typed)).containsExactly(afterBlind.split(" "));
        a.client().put(typed, "c", first).get();
        assertThat(a.client().values(typed)).containsExactly(afterStale.split(" "));
    }

    /** kv#872. */
    @Test
    void aTypeCanBeWrittenAsSoonAsItIsActive() {
        sim.change((cluster, reply) -> cluster.createType(Bytes.utf8("plain"), PropOverrides.NONE, reply));
        sim.join();
        sim.change((cluster, reply) -> cluster.activateType(Bytes.utf8("plain"), reply));
        List<Pending<Bytes>> puts = sim.nodes().stream()
                .map(node -> node.client().put(key, node.toString()))
                .toList();
        long stored = puts.stream().filter(Pending::succeeds).count();
        sim.awaitHandoff();
        assertThat(a.client().r(3).values(key)).isNotEmpty().hasSize((int) stored);
    }

    /** kv#1189, and the same after n_val has moved keys between hash trees. */
    @Test
    void antiEntropyFindsOnlyWhatDiffers() {
        sim.createType("plain", "n_val", 2);
        for (int i = 0; i < 30; i++) sim.node(i % 3).client().put(SimCluster.key("plain", "k" + i % 10), "v" + i);
        sim.runFor(15_000);
        sim.updateType("plain", "n_val", 3);
        sim.awaitHandoff();
        a.restart();
        sim.runFor(40_000);
        assertThat(sim.total(Counts.Event.ANTI_ENTROPY_EXCHANGES)).isPositive();
        assertThat(sim.total(Counts.Event.ANTI_ENTROPY_REPAIRS))
                .as("the transfer has filled each key's new primary")
                .isZero();

        Key unreplicated = SimCluster.key("plain", "k0");
        a.client().nVal(1).put(unreplicated, "once").get();
        sim.awaitConvergence(unreplicated);
        assertThat(sim.nodes())
                .allMatch(node -> node.localSiblings(unreplicated).size() == 4);
    }
}
