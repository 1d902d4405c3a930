package dev.rondel.ring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.sim.SimJournal;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.ring.sim.SimNetwork;
import dev.rondel.ring.sim.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Simulated nodes that run only {@link Cluster}. It fails as soon as two of them differ at the same epoch. */
final class SimCluster {
    final Simulation simulation;
    final SimNetwork network;
    final List<Node> nodes = new ArrayList<>();
    boolean finishesTransfers = true;

    private final Map<List<Long>, String> agreed = new HashMap<>();

    final class Node implements Cluster.Listener {
        NodeId id;
        int ringSize = 16;
        PropOverrides defaultType = PropOverrides.NONE;
        Map<Bytes, PropOverrides> declared = Map.of();
        Consumer<Bytes> onData = body -> {};
        SimJournal journal = new SimJournal();
        SimLoop loop;
        Cluster cluster;
        Cluster.Handover handover;

        Node start() {
            if (loop != null) loop.crash();
            loop = new SimLoop(simulation);
            cluster = new Cluster(id, ringSize, loop, network.attach(id, loop), journal.open(loop));
            cluster.declare(defaultType, declared);
            handover = cluster.registerHandover("values");
            cluster.subscribe(this);
            cluster.receiveIn((_, body) -> onData.accept(body));
            cluster.start();
            loop.execute(this::stateChanged);
            return this;
        }

        void wipe() {
            journal = new SimJournal();
            start();
        }

        ClusterState state() {
            return cluster.state();
        }

        Outcome ask(BiConsumer<Cluster, Consumer<Outcome>> change) {
            List<Outcome> replies = new ArrayList<>();
            change.accept(cluster, replies::add);
            simulation.runUntil(id + " answers", 20_000, () -> !replies.isEmpty());
            return replies.get(0);
        }

        void succeed(BiConsumer<Cluster, Consumer<Outcome>> change) {
            assertThat(ask(change)).isEqualTo(Outcome.DONE);
        }

        Outcome join(Node other) {
            return ask((at, reply) -> at.join(other.id, reply));
        }

        Outcome set(BucketId bucket, String prop, Object value) {
            return ask((at, reply) -> at.setBucket(bucket, props(prop, value), reply));
        }

        void addType(Bytes name, PropOverrides overrides) {
            succeed((at, reply) -> at.createType(name, overrides, reply));
            succeed((at, reply) -> at.activateType(name, reply));
        }

        @Override
        public void stateChanged() {
            String mine = describe(state());
            String first = agreed.computeIfAbsent(
                    List.of(state().clusterId(), state().lineage(), state().epoch()), epoch -> mine);
            assertThat(mine).as("%s at epoch %d", id, state().epoch()).isEqualTo(first);
            if (finishesTransfers) handover.finished(state().ringVersion());
        }
    }

    SimCluster(long seed) {
        simulation = new Simulation(seed);
        network = new SimNetwork(simulation);
    }

    static PropOverrides props(String name, Object value) {
        return PropOverrides.of(Map.of(name, value));
    }

    /** A node that has not been started. */
    Node add() {
        Node node = new Node();
        node.id = NodeId.parse("n" + nodes.size() + "@host");
        nodes.add(node);
        return node;
    }

    Node node(int number) {
        return nodes.get(number);
    }

    /** Adds nodes up to the size, and makes one cluster of them all. */
    SimCluster form(int size) {
        while (nodes.size() < size) add();
        nodes.forEach(Node::start);
        await("all are ready", () -> nodes.stream().allMatch(node -> node.cluster.isReady()));
        for (Node node : nodes.subList(1, size)) assertThat(node.join(node(0))).isEqualTo(Outcome.DONE);
        if (size > 1) planAndCommit(node(0));
        awaitAgreement(nodes);
        return this;
    }

    void planAndCommit(Node node) {
        node.succeed(Cluster::plan);
        node.succeed(Cluster::commit);
    }

    void isolate(Node... side) {
        List<NodeId> inside = Stream.of(side).map(node -> node.id).toList();
        network.partition(
                inside,
                nodes.stream()
                        .map(node -> node.id)
                        .filter(id -> !inside.contains(id))
                        .toList());
    }

    void await(String what, BooleanSupplier condition) {
        simulation.runUntil(what, 60_000, condition);
    }

    /** Waits until the nodes are ready, reach each other, and stand at one epoch with no transfers under way. */
    void awaitAgreement(List<Node> group) {
        await(
                "the nodes agree",
                () -> group.stream()
                        .allMatch(node -> node.cluster.isReady()
                                && node.state().nextRing() == null
                                && group.stream()
                                        .allMatch(other -> node.cluster.isReachable(other.id)
                                                && node.state().epoch()
                                                        == other.state().epoch())));
    }

    private static String describe(ClusterState state) {
        StringBuilder text = new StringBuilder()
                .append(state.members())
                .append(state.ringVersion())
                .append(state.awaitedTransfers());
        for (BucketType type : state.types()) {
            text.append(type.name()).append(type.isActive()).append(type.overrides());
            type.buckets().sorted().forEach(bucket -> text.append(bucket).append(type.overridesOf(bucket)));
        }
        return text.toString();
    }
}
