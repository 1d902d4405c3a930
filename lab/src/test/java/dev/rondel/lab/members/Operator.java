package dev.rondel.lab.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimClient;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.server.admin.Admin;
import dev.rondel.server.admin.Result;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.StoredObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Assertions;

/** Runs admin commands on a simulated cluster, and checks its keys as a client would. */
final class Operator {
    final SimCluster sim;
    final List<Key> keys = new ArrayList<>();

    /** Anti-entropy is off, so that it cannot make up for a transfer that fails. */
    Operator(long seed, int size) {
        sim = new SimCluster(seed, "anti_entropy=passive", "ring_size=16").form(size);
    }

    Result run(SimNode node, String command) {
        List<Result> results = new ArrayList<>();
        new Admin(node.cluster(), node.data()::transfers, Map::of, List::of, Assertions::fail)
                .run(List.of(command.split(" ")), results::add);
        sim.await(command + " is answered", () -> !results.isEmpty());
        return results.get(0);
    }

    String say(SimNode node, String command) {
        Result result = run(node, command);
        assertThat(result.ok()).as("%s: %s", command, result.text()).isTrue();
        return result.text();
    }

    String say(String command) {
        return say(sim.members().get(0), command);
    }

    SimNode stageNewcomer() {
        SimNode node = sim.add();
        sim.await("it is ready", node::isReady);
        say(node, "cluster join " + sim.members().get(0));
        return node;
    }

    void commit(String... staging) {
        for (String command : staging) say(command);
        say("cluster plan");
        say("cluster commit");
    }

    void kill(SimNode node) {
        node.crash();
        sim.awaitLinks();
    }

    /** Stores new keys on all their replicas, each with its name and the padding as its value. */
    void store(int count, String padding) {
        List<Pending<Bytes>> puts = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Key key = SimCluster.key("default", "k" + keys.size());
            keys.add(key);
            puts.add(sim.members().get(0).client().w(3).put(key, key.name().toUtf8() + padding));
        }
        puts.forEach(Pending::get);
    }

    /** Reads with r=1, which a single replica that wrongly says "absent" would mislead. */
    void assertAllReadable(SimNode through) {
        List<Pending<StoredObject>> reads =
                keys.stream().map(through.client().r(1)::get).toList();
        for (int i = 0; i < keys.size(); i++)
            assertThat(SimClient.values(reads.get(i).get()))
                    .as("%s through %s", keys.get(i), through)
                    .hasSize(1);
    }

    boolean isSettled() {
        return sim.members().stream()
                .allMatch(node -> node.isReady()
                        && node.cluster().isInStep()
                        && node.cluster().state().clusterId()
                                == sim.members().get(0).cluster().state().clusterId()
                        && node.cluster().state().awaitedTransfers().isEmpty());
    }

    /** Waits, with no reads to repair anything, until each key is on its primaries and nowhere else. */
    void awaitPlacement() {
        sim.poll("the cluster settles", this::isSettled);
        sim.poll(
                "each key is on just its primaries",
                () -> keys.stream().allMatch(key -> {
                    List<SimNode> primaries = sim.primaries(key);
                    return sim.members().stream().allMatch(node -> node.holds(key) == primaries.contains(node));
                }));
    }
}
