package dev.rondel.lab.formats;

import dev.rondel.config.NodeSettings;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Journal;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.ring.sim.SimNetwork;
import dev.rondel.ring.sim.Simulation;
import dev.rondel.server.admin.Admin;
import dev.rondel.server.admin.Maintenance;
import dev.rondel.server.backup.Steward;
import dev.rondel.server.http.HttpInitializer;
import dev.rondel.server.monitor.Monitor;
import dev.rondel.server.pb.PbInitializer;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.Limits;
import dev.rondel.server.service.Service;
import dev.rondel.storage.StoreStatistics;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.protocol.TransactionLayer;
import dev.rondel.vnode.protocol.DataLayer;
import io.netty.channel.ChannelHandler;
import java.util.List;
import java.util.function.BooleanSupplier;

/** Nodes with their front ends, run from {@link NodeImage}s in virtual time. Their names need no ports to be free. */
public final class VirtualCluster {
    static final int RING_SIZE = 8;

    private static final NodeSettings SETTINGS = NodeSettings.of("ring_size=" + RING_SIZE);
    private static final long PATIENCE_MILLIS = 300_000;
    private static final long SYNC_MILLIS = 10;

    private record Running(
            Cluster cluster, DataLayer data, SimSocket.Tasks tasks, ChannelHandler pb, ChannelHandler http) {}

    private final Simulation simulation = new Simulation(0);
    private final SimNetwork network = new SimNetwork(simulation);
    private final List<Running> nodes;

    /** Starts the nodes, which write to their images from then on, with their clocks at this time. */
    public VirtualCluster(List<NodeImage> images, long wallMillis) {
        nodes = images.stream().map(image -> start(image, wallMillis)).toList();
        awaitSettled();
    }

    private Running start(NodeImage image, long wallMillis) {
        SimLoop loop = new SimLoop(simulation);
        loop.skew(wallMillis - loop.wallMicros() / 1000);
        loop.every(SYNC_MILLIS, () -> {
            if (image.store().needsSync()) image.store().sync();
        });
        Cluster cluster = new Cluster(
                image.id(), RING_SIZE, loop, network.attach(image.id(), loop), journal(image.journal(), loop));
        DataLayer data = new DataLayer(
                loop, cluster, image.store(), (partition, message) -> loop.execute(message::handle), SETTINGS);
        Transactions transactions = new TransactionLayer(data.site());
        Service service = new Service(loop, cluster, data, transactions, Limits.of(SETTINGS));
        Security security = Security.off(cluster);
        Admin admin = new Admin(cluster, data::transfers, service::stats, List::of, () -> transactions);
        admin.offer(new Maintenance(new Steward(data, transactions), null, loop));
        Monitor monitor = new Monitor(service, data, () -> new StoreStatistics(0, 0, 0, 0, 0, 0));
        cluster.declare(SETTINGS.defaultType(), SETTINGS.bucketTypes());
        cluster.start();
        return new Running(
                cluster,
                data,
                new SimSocket.Tasks(loop),
                new PbInitializer(service, admin, security),
                new HttpInitializer(service, monitor, security));
    }

    public static Journal journal(List<Bytes> events, SimLoop loop) {
        List<Bytes> recovered = List.copyOf(events);
        return new Journal() {
            @Override
            public List<Bytes> recovered() {
                return recovered;
            }

            @Override
            public void append(Bytes event, Runnable whenDurable) {
                events.add(event);
                loop.execute(whenDurable);
            }
        };
    }

    /** The door of a node, counted from 0. It fails if the node keeps a connection open for five minutes. */
    public Door door(int number) {
        Running node = nodes.get(number);
        return (protocol, sent) -> {
            SimSocket socket = new SimSocket();
            socket.serve(node.tasks, protocol == Door.Protocol.PB ? node.pb : node.http, sent);
            await("the node has answered", () -> !socket.isOpen());
            return socket.written();
        };
    }

    Cluster metadata(int number) {
        return nodes.get(number).cluster;
    }

    /** Waits until each node is ready, reaches all its fellow members and has nothing to hand over. */
    public void awaitSettled() {
        for (long waited = 0; !nodes.stream().allMatch(VirtualCluster::isSettled); waited += 50) {
            if (waited > PATIENCE_MILLIS) throw new AssertionError("the cluster does not settle");
            simulation.runFor(50);
        }
    }

    private static boolean isSettled(Running node) {
        return node.cluster.isReady()
                && node.data.site().isSettled()
                && node.data.transfers().isEmpty();
    }

    public void runFor(long millis) {
        simulation.runFor(millis);
    }

    private void await(String what, BooleanSupplier condition) {
        simulation.runUntil(what, PATIENCE_MILLIS, condition);
    }
}
