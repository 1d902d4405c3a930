package dev.rondel.server.service;

import static org.awaitility.Awaitility.await;

import dev.rondel.config.DataType;
import dev.rondel.config.NodeSettings;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.Journal;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Transport;
import dev.rondel.ring.shell.NettyLoop;
import dev.rondel.server.admin.Admin;
import dev.rondel.server.http.HttpInitializer;
import dev.rondel.server.monitor.Monitor;
import dev.rondel.server.pb.PbInitializer;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.shell.Clients;
import dev.rondel.storage.MemoryStore;
import dev.rondel.storage.StoreStatistics;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.protocol.TransactionLayer;
import dev.rondel.vnode.protocol.DataLayer;
import io.netty.channel.ChannelHandler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/** Both front ends on real sockets, over the real data layer of one node that stores in memory. */
public final class Served implements AutoCloseable {
    public static final Limits USUAL = Limits.of(NodeSettings.of());

    private final NettyLoop loop = new NettyLoop();
    private final MemoryStore store = new MemoryStore();
    private final WatchedDatabase database;
    private final Service service;
    private final Clients clients;
    private final InetSocketAddress pb;
    private final InetSocketAddress http;

    public Served(Limits limits) {
        Journal journal = new MemoryJournal();
        Supplier<Cluster> open = () -> new Cluster(NodeId.parse("solo@127.0.0.1"), 8, loop, new NoPeers(), journal);
        // Founded first, as a node with an empty journal waits a second for peers.
        onLoop(open);
        Cluster cluster = onLoop(open);
        DataLayer data = onLoop(() -> dataLayer(cluster));
        Transactions transactions = onLoop(() -> new TransactionLayer(data.site()));
        database = onLoop(() -> new WatchedDatabase(data));
        service = onLoop(() -> new Service(loop, cluster, database, transactions, limits));
        clients = new Clients(service);
        Map<Bytes, PropOverrides> types = new TreeMap<>(Map.of(Bytes.utf8("plain"), PropOverrides.NONE));
        for (DataType type : DataType.values())
            types.put(Bytes.utf8(type.word() + "s"), PropOverrides.of(Map.of("datatype", type.word())));
        types.put(Bytes.utf8("txn"), PropOverrides.of(Map.of("transactional", true)));
        types.put(Bytes.utf8("txnmaps"), PropOverrides.of(Map.of("transactional", true, "datatype", "map")));
        run(() -> {
            cluster.declare(PropOverrides.NONE, types);
            cluster.start();
        });
        pb = listen(new PbInitializer(
                service,
                new Admin(cluster, database::transfers, service::stats, List::of, () -> transactions),
                Security.off(cluster)));
        Monitor monitor = new Monitor(service, data, () -> new StoreStatistics(0, 0, 0, 0, 0, 0));
        http = listen(new HttpInitializer(service, monitor, Security.off(cluster)));
        until(cluster::isReady);
    }

    public void setDiskFull(boolean full) {
        run(() -> store.setFull(full));
    }

    private DataLayer dataLayer(Cluster cluster) {
        loop.every(1, store::sync);
        return new DataLayer(
                loop, cluster, store, (partition, message) -> loop.execute(message::handle), NodeSettings.of());
    }

    private InetSocketAddress listen(ChannelHandler initializer) {
        try {
            InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
            return (InetSocketAddress) loop.listen(anyPort, channel -> clients.accept(channel, initializer))
                    .localAddress();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    public Socket pbSocket() throws IOException {
        return connect(pb);
    }

    public Socket httpSocket() throws IOException {
        return connect(http);
    }

    private static Socket connect(InetSocketAddress address) throws IOException {
        Socket socket = new Socket();
        socket.setReceiveBufferSize(64 * 1024);
        socket.setSoTimeout(60_000);
        socket.setTcpNoDelay(true);
        socket.connect(address);
        return socket;
    }

    /** To be touched only on the loop. */
    public WatchedDatabase database() {
        return database;
    }

    public long stat(String name) {
        return (Long) onLoop(service::stats).get(name);
    }

    public <T> T onLoop(Supplier<T> task) {
        return loop.call(task).join();
    }

    public void run(Runnable task) {
        CompletableFuture.runAsync(task, loop).join();
    }

    /** Waits for a condition, which is checked on the loop. */
    public void until(Supplier<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(2)).atMost(Duration.ofMinutes(1)).until(() -> onLoop(condition));
    }

    public void untilStat(String name, LongPredicate condition) {
        until(() -> condition.test((Long) service.stats().get(name)));
    }

    @Override
    public void close() {
        loop.close();
    }

    private final class MemoryJournal implements Journal {
        private final List<Bytes> events = new ArrayList<>();

        @Override
        public List<Bytes> recovered() {
            return List.copyOf(events);
        }

        @Override
        public void append(Bytes event, Runnable whenDurable) {
            events.add(event);
            loop.execute(whenDurable);
        }
    }

    private static final class NoPeers implements Transport {
        @Override
        public void start(Receiver receiver) {}

        @Override
        public void keepLinksTo(Set<NodeId> peers) {}

        @Override
        public boolean hasTriedAll() {
            return true;
        }

        @Override
        public boolean isReachable(NodeId peer) {
            return false;
        }

        @Override
        public boolean hasRoom(NodeId peer) {
            return false;
        }

        @Override
        public boolean send(NodeId to, Bytes header, Bytes body) {
            return false;
        }
    }
}
