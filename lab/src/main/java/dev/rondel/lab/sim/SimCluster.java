package dev.rondel.lab.sim;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.NodeSettings;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Outcome;
import dev.rondel.ring.sim.SimNetwork;
import dev.rondel.ring.sim.Simulation;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.shard.ShardKeys;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Whole nodes on one thread of virtual time: the production metadata and data layers, over a simulated network and
 * disks. Time passes only within calls that wait, such as {@link #await} and {@link Pending#get}.
 */
public final class SimCluster {
    private static final long PATIENCE_MILLIS = 300_000;

    private final Simulation simulation;
    private final SimNetwork network;
    private final NodeSettings settings;
    private final IntFunction<Medium> media;
    private final List<SimNode> nodes = new ArrayList<>();
    private final List<Consumer<SimNode>> layers = new ArrayList<>();
    private int added;

    /** A cluster with no nodes yet. The settings are {@code KEY=VALUE} assignments; the ring has 8 partitions. */
    public SimCluster(long seed, String... settings) {
        this(
                seed,
                NodeSettings.of(Stream.concat(Stream.of("ring_size=8"), Stream.of(settings))
                        .toArray(String[]::new)),
                _ -> new MemoryMedium(0));
    }

    /** The media are asked for by the node's number. */
    SimCluster(long seed, NodeSettings settings, IntFunction<Medium> media) {
        this.media = media;
        simulation = new Simulation(seed);
        network = new SimNetwork(simulation);
        this.settings = settings;
    }

    /** Runs at each later boot of each node, once its data layer exists and before its cluster starts. */
    public SimCluster onBoot(Consumer<SimNode> layer) {
        layers.add(layer);
        return this;
    }

    /** Starts this many nodes and makes one cluster of them by join, plan and commit. */
    public SimCluster form(int size) {
        for (int i = 0; i < size; i++) add();
        for (SimNode node : nodes.subList(1, size)) stageJoin(node);
        if (size > 1) planAndCommit();
        awaitAgreement();
        return this;
    }

    /** Starts a new node, as a cluster of one. */
    public SimNode add() {
        SimNode node = new SimNode(this, NodeId.parse("n" + added + "@sim"), media.apply(added));
        added++;
        nodes.add(node);
        node.restart();
        return node;
    }

    /** Adds a node and commits its joining. Data then starts to move; {@link #awaitAgreement} waits for the end. */
    public SimNode join() {
        SimNode node = add();
        stageJoin(node);
        planAndCommit();
        return node;
    }

    /** Commits the node's leaving, as {@link #join} does a joining. */
    public void leave(SimNode node) {
        change((cluster, reply) -> cluster.leave(node.id(), reply));
        planAndCommit();
    }

    /** Stops for good, and forgets, the nodes that know that they have left. */
    void retireLeavers() {
        List<SimNode> leavers = nodes.stream()
                .filter(node -> node.isUp() && node.cluster().hasLeft())
                .toList();
        leavers.forEach(SimNode::crash);
        nodes.removeAll(leavers);
    }

    void stageJoin(SimNode node) {
        await(node + " is ready", node::isReady);
        NodeId member = members().getFirst().id();
        node.change((cluster, reply) -> cluster.join(member, reply));
    }

    void planAndCommit() {
        change(Cluster::plan);
        change(Cluster::commit);
    }

    /** Changes the metadata through the first member. It fails unless the change is done. */
    public void change(BiConsumer<Cluster, Consumer<Outcome>> change) {
        members().getFirst().change(change);
    }

    /** Creates and activates a bucket type, and waits until all nodes know. The properties are names and values in turn. */
    public void createType(String name, Object... props) {
        change((cluster, reply) -> cluster.createType(Bytes.utf8(name), props(props), reply));
        change((cluster, reply) -> cluster.activateType(Bytes.utf8(name), reply));
        awaitAgreement();
    }

    public void updateType(String name, Object... props) {
        change((cluster, reply) -> cluster.updateType(Bytes.utf8(name), props(props), reply));
        awaitAgreement();
    }

    public static PropOverrides props(Object... namesAndValues) {
        Map<String, Object> props = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) props.put((String) namesAndValues[i], namesAndValues[i + 1]);
        return PropOverrides.of(props);
    }

    /** A key in the type's bucket {@code b}. */
    public static Key key(String type, String name) {
        return new Key(BucketId.of(type, "b"), Bytes.utf8(name));
    }

    public Simulation simulation() {
        return simulation;
    }

    public SimNetwork network() {
        return network;
    }

    public NodeSettings settings() {
        return settings;
    }

    /** The nodes added and not retired, whether up or down, in the cluster or not. */
    public List<SimNode> nodes() {
        return List.copyOf(nodes);
    }

    /** The nodes that are up and have not left. */
    public List<SimNode> members() {
        return nodes.stream()
                .filter(node -> node.isUp() && !node.cluster().hasLeft())
                .toList();
    }

    public SimNode node(int number) {
        return nodes.get(number);
    }

    public SimNode node(NodeId id) {
        return nodes.stream().filter(node -> node.id().equals(id)).findFirst().orElseThrow();
    }

    /** All the ring's nodes in the key's order: its primaries, then those that would stand in. */
    public List<SimNode> preferenceList(Key key) {
        SimNode member = members().getFirst();
        return member.cluster().state().ring().preferenceList(member.idOf(key).partition()).stream()
                .map(this::node)
                .toList();
    }

    /** The keys that the value is stored under: its own, or those of its shards. */
    public List<Key> storedKeys(Key key) {
        BucketProps props = members().getFirst().idOf(key).props();
        if (!ShardKeys.isHashed(props)) return List.of(key);
        return IntStream.range(0, props.shards())
                .mapToObj(shard -> new Key(key.bucket(), key.name().append(shard)))
                .toList();
    }

    public List<SimNode> primaries(Key key) {
        return preferenceList(key).stream()
                .limit(members().getFirst().idOf(key).props().nVal())
                .toList();
    }

    /** Cuts the links between these nodes and all others. They notice within {@link #awaitLinks}. */
    public void isolate(SimNode... side) {
        List<NodeId> inside = Stream.of(side).map(SimNode::id).toList();
        network.partition(
                inside,
                nodes.stream()
                        .map(SimNode::id)
                        .filter(id -> !inside.contains(id))
                        .toList());
    }

    /** Loses every message from one node to the other, while both take the link to be up. */
    public void mute(SimNode from, SimNode to) {
        network.mute(from.id(), to.id());
    }

    /** Ends every fault of the network, the disks and the nodes, restarting those that are down. */
    public void heal() {
        network.heal();
        network.setFaults(0, 0, 1);
        nodes.forEach(SimNode::heal);
    }

    public void runFor(long millis) {
        simulation.runFor(millis);
    }

    /** Fails, naming the seed, if five minutes of virtual time do not make the condition true. */
    public void await(String what, BooleanSupplier condition) {
        simulation.runUntil(what, PATIENCE_MILLIS, condition);
    }

    /** As {@link #await}, for a condition too costly to test after every event. */
    public void poll(String what, BooleanSupplier condition) {
        long[] nextAt = {0};
        await(what, () -> {
            if (simulation.nowMillis() < nextAt[0]) return false;
            nextAt[0] = simulation.nowMillis() + 100;
            return condition.getAsBoolean();
        });
    }

    /** Lets the nodes notice which links have broken or come back. */
    public void awaitLinks() {
        runFor(200);
    }

    /** Waits until the members are ready, reach each other and stand at one epoch, with no ring change under way. */
    public void awaitAgreement() {
        poll("the members agree", () -> {
            List<SimNode> members = members();
            return members.stream().allMatch(node -> members.stream().allMatch(node::agreesWith));
        });
    }

    /** Waits for agreement, and until no member holds a hint. */
    public void awaitHandoff() {
        awaitAgreement();
        poll(
                "all hints are delivered",
                () -> members().stream()
                        .allMatch(node -> node.data().transfers().isEmpty()));
    }

    /** Whether all the key's primaries hold the same state of it. */
    public boolean hasConverged(Key key) {
        return primaries(key).stream()
                        .mapToLong(node -> node.hashOf(key))
                        .distinct()
                        .count()
                == 1;
    }

    public void awaitConvergence(Key key) {
        poll(key + " converges", () -> hasConverged(key));
    }

    /** The sum over the {@link #members}, each since it last started. */
    public long total(Counts.Event event) {
        return members().stream()
                .mapToLong(node -> node.data().counts().total(event))
                .sum();
    }

    void attachLayers(SimNode node) {
        layers.forEach(layer -> layer.accept(node));
    }
}
