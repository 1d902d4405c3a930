package dev.rondel.lab.sim;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.NodeSettings;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Traversal;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Outcome;
import dev.rondel.ring.sim.SimJournal;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.storage.MemoryStore;
import dev.rondel.storage.Store;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.VnodeHost;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.DataLayer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One simulated node. Its disk and journal outlive its runs; its loop, cluster and data layer are those of the latest. */
public final class SimNode {
    private record Run(SimLoop loop, Cluster cluster, DataLayer data) {}

    private final SimCluster sim;
    private final NodeId id;
    private final SimDisk disk;
    private SimJournal journal = new SimJournal();
    private long skewMillis;
    private @Nullable Run run;

    SimNode(SimCluster sim, NodeId id, Medium medium) {
        disk = new SimDisk(medium);
        this.sim = sim;
        this.id = id;
    }

    public NodeId id() {
        return id;
    }

    public SimLoop loop() {
        return requireNonNull(run).loop;
    }

    public Cluster cluster() {
        return requireNonNull(run).cluster;
    }

    public DataLayer data() {
        return requireNonNull(run).data;
    }

    /** The node's {@link Store}. */
    public SimDisk disk() {
        return disk;
    }

    /** A new client of this node, with the bucket's default options. */
    public SimClient client() {
        return new SimClient(sim, this);
    }

    public boolean isUp() {
        return run != null && run.loop.isAlive();
    }

    public boolean isReady() {
        return isUp() && cluster().isReady();
    }

    /** Kills the node. Of its unsynced writes only some first few, chosen by the seed, remain. */
    public void crash() {
        crash(sim.simulation().random().nextInt(disk.medium().unsynced() + 1));
    }

    public void crash(int unsyncedBatchesKept) {
        if (!isUp()) return;
        loop().crash();
        disk.crash(unsyncedBatchesKept);
    }

    /** Starts the node, crashing it first if it is up. */
    public void restart() {
        crash();
        NodeSettings settings = sim.settings();
        SimLoop loop = new SimLoop(sim.simulation());
        loop.skew(skewMillis);
        disk.open(loop);
        Cluster cluster =
                new Cluster(id, settings.ringSize(), loop, sim.network().attach(id, loop), journal.open(loop));
        cluster.declare(settings.defaultType(), settings.bucketTypes());
        VnodeHost host = (_, message) -> loop.execute(message::handle);
        run = new Run(loop, cluster, new DataLayer(loop, cluster, disk, host, settings));
        sim.attachLayers(this);
        cluster.start();
    }

    /** Restarts the node with an empty directory: no data and no memory of the cluster. */
    public void wipe() {
        crash();
        journal = new SimJournal();
        wipeData();
    }

    /** Restarts the node with its metadata and an empty store. */
    public void wipeData() {
        crash();
        disk.medium().wipe();
        restart();
    }

    /** Restarts the node with its metadata and a store from {@link SimDisk#backup}. */
    public void restore(MemoryStore backup) {
        crash();
        ((MemoryMedium) disk.medium()).replaceWith(backup);
        restart();
    }

    /** Stops the node to copy its data, and perhaps its journal. The result restarts it from that copy. */
    Runnable copyDirectory(boolean withJournal) {
        crash();
        Runnable data = disk.medium().copy();
        SimJournal oldJournal = journal.copy();
        restart();
        return () -> {
            crash();
            data.run();
            if (withJournal) journal = oldJournal;
            restart();
        };
    }

    /** Stops the node from running anything, while its links stay up. */
    public void pause() {
        loop().pause();
    }

    public void resume() {
        loop().resume();
    }

    /** Sets the wall clock ahead or, if negative, behind. It stays so across restarts. */
    public void skewClock(long millis) {
        skewMillis = millis;
        loop().skew(millis);
    }

    /** Damages the key's record, which the node finds when it next reads it. */
    public void damage(Key key) {
        ValueId value = idOf(key);
        disk.medium().damage(value.partition(), value.key());
    }

    public ValueId idOf(Key key) {
        return requireNonNull(data().site().idOf(key), () -> id + " does not know the type of " + key);
    }

    /** The hash of the local copy, or 0 if there is none. */
    public long hashOf(Key key) {
        ValueId value = idOf(key);
        return disk.hash(value.partition(), value.key());
    }

    public boolean holds(Key key) {
        return hashOf(key) != 0;
    }

    /** The local copy, seen without any repair. */
    public LocalValue local(Key key) {
        return data().values().openUndamaged(idOf(key));
    }

    /** The local copy of a data type. */
    public Fetched localValue(Key key, Kind kind) {
        LocalValue value = local(key);
        Traversal traversal = new Traversal(value.rowsIn(disk), kind, Selection.ALL);
        List<Element> elements = new ArrayList<>();
        do elements.addAll(traversal.next(Integer.MAX_VALUE));
        while (!traversal.isDone());
        return new Fetched(null, traversal.found(), traversal.tally().children(), elements, null);
    }

    /** The values of the local copy's live siblings, sorted. */
    public List<String> localSiblings(Key key) {
        return SimClient.texts(local(key).kernel().siblings().stream().map(entry -> Content.decode(entry.payload())));
    }

    /** Changes the metadata through this node. It fails unless the change is done. */
    public void change(BiConsumer<Cluster, Consumer<Outcome>> change) {
        List<Outcome> outcomes = new ArrayList<>();
        change.accept(cluster(), outcomes::add);
        sim.await(id + " answers", () -> !outcomes.isEmpty());
        if (!outcomes.getFirst().isDone()) throw new AssertionError(id + " answered " + outcomes.getFirst());
    }

    boolean agreesWith(SimNode other) {
        ClusterState state = cluster().state();
        return isReady()
                && state.nextRing() == null
                && state.members().stream().noneMatch(member -> state.isDraining(member.node()))
                && cluster().isReachable(other.id)
                && state.epoch() == other.cluster().state().epoch();
    }

    void heal() {
        boolean needsRestart = !isUp() || disk.hasFailed();
        disk.heal();
        if (needsRestart) restart();
        resume();
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
