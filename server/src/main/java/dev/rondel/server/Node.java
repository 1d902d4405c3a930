package dev.rondel.server;

import dev.rondel.config.Endpoint;
import dev.rondel.config.NodeSettings;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.shell.Actors;
import dev.rondel.ring.shell.Gossip;
import dev.rondel.ring.shell.Links;
import dev.rondel.ring.shell.NettyLoop;
import dev.rondel.ring.shell.PersistentJournal;
import dev.rondel.server.admin.Admin;
import dev.rondel.server.admin.Maintenance;
import dev.rondel.server.backup.Steward;
import dev.rondel.server.http.HttpInitializer;
import dev.rondel.server.monitor.EventLog;
import dev.rondel.server.monitor.Monitor;
import dev.rondel.server.pb.PbInitializer;
import dev.rondel.server.security.Protection;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.Limits;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Clients;
import dev.rondel.storage.LogStore;
import dev.rondel.storage.StoreOptions;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.protocol.TransactionLayer;
import dev.rondel.vnode.VnodeHost;
import dev.rondel.vnode.protocol.DataLayer;
import dev.rondel.vnode.shell.VnodeActors;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node: every part, put together on one loop. */
public final class Node implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    /** Loading Akka Cluster takes seconds of CPU, which nodes that start together need more for getting ready. */
    private static final long GOSSIP_DELAY_SECONDS = 5;

    private static final long JOURNAL_CHECK_MILLIS = 1000;

    private record FrontEnds(Clients clients, ChannelHandler pb, ChannelHandler http) {}

    private final NodeSettings settings;
    private final NodeId self;
    private final NettyLoop loop;
    private final CompletableFuture<@Nullable Void> ready = new CompletableFuture<>();
    private final CompletableFuture<@Nullable Void> departure = new CompletableFuture<>();
    /** In the order of closing. */
    private final Deque<AutoCloseable> parts = new ArrayDeque<>();

    private Duration drainLimit = Duration.ofSeconds(10);

    private Node(NodeSettings settings) {
        this.settings = settings;
        self = settings.nodeName(NodeId::parse);
        loop = new NettyLoop();
        parts.add(loop);
    }

    /**
     * Starts a node that keeps its data under {@code directory/data}, and returns once it serves clients.
     *
     * @throws IOException with a message for the operator, such as of a busy port or a directory in use
     */
    public static Node start(NodeSettings settings, Path directory) throws IOException {
        return start(settings, directory, false);
    }

    /** Starts a node. If {@code insecure}, it may serve without logins even where other machines can reach it. */
    public static Node start(NodeSettings settings, Path directory, boolean insecure) throws IOException {
        Node node = new Node(settings);
        try {
            node.open(directory, Protection.of(settings, directory, insecure));
            return node;
        } catch (IOException | RuntimeException | Error failure) {
            node.close();
            throw failure;
        }
    }

    /** Completes, off the loop, once the node has left its cluster and handed over its data. Fails if it cannot go on. */
    public CompletableFuture<@Nullable Void> departure() {
        return departure.whenCompleteAsync((_, failure) -> {
            if (failure == null) LOG.info("{} has left its cluster", self);
            else LOG.error("{} must stop: {}", self, failure.getMessage());
        });
    }

    private void open(Path directory, Protection protection) throws IOException {
        Path data = directory.resolve("data");
        Links links = new Links(loop, self, protection.tls());
        parts.addFirst(new Partition(directory, peers -> loop.execute(() -> links.cutOff(peers))));
        CompletableFuture<Actors> startingActors =
                CompletableFuture.supplyAsync(() -> new Actors(loop, data.resolve("metadata/journal")));
        parts.addFirst(() -> startingActors.join().close());
        // Closed last, when the loop has ended and nothing more can write to it.
        LogStore store = LogStore.open(data, storeOptions(), loop);
        parts.addLast(store);

        // The journal is first touched here, under the store's lock on the directory.
        Actors actors = startingActors.join();
        PersistentJournal journal = new PersistentJournal(actors);
        VnodeHost vnodes = new VnodeActors(actors, settings.ringSize());
        Gossip gossip = new Gossip(loop, links, settings.gossipPort());
        parts.addFirst(gossip);

        Cluster cluster = await(loop.call(() -> new Cluster(self, settings.ringSize(), loop, links, journal)));
        Security security = await(loop.call(() -> protection.securityOf(cluster, loop)));
        RosterFile roster = new RosterFile(directory);
        parts.addLast(roster);
        loop.execute(() -> roster.follow(cluster));
        // Such a node can hear no peer again, yet they would count on it. Once it is gone, they stand in for it.
        loop.every(JOURNAL_CHECK_MILLIS, () -> {
            if (!journal.hasFailed() || !cluster.isBehind()) return;
            var stranded =
                    new IllegalStateException("the metadata journal takes no writes, and the cluster has moved on");
            ready.completeExceptionally(stranded);
            departure.completeExceptionally(stranded);
        });
        FrontEnds frontEnds = await(loop.call(() -> assemble(cluster, store, vnodes, gossip, security)));
        await(ready);
        // The PB port closes before the drain and the HTTP port after it, so that /ready can tell of it.
        listen(settings.httpListener(), frontEnds.clients(), frontEnds.http());
        parts.addFirst(() -> frontEnds.clients().drain(drainLimit));
        listen(settings.pbListener(), frontEnds.clients(), frontEnds.pb());
        CompletableFuture.delayedExecutor(GOSSIP_DELAY_SECONDS, TimeUnit.SECONDS, loop)
                .execute(gossip::start);
    }

    private FrontEnds assemble(Cluster cluster, LogStore store, VnodeHost vnodes, Gossip gossip, Security security) {
        DataLayer database = new DataLayer(loop, cluster, store, vnodes, settings);
        Transactions transactions = new TransactionLayer(database.site());
        Service service = new Service(loop, cluster, database, transactions, Limits.of(settings));
        Admin admin = new Admin(cluster, database::transfers, service::stats, gossip::members, () -> transactions);
        Maintenance maintenance = new Maintenance(new Steward(database, transactions), store, loop);
        admin.offer(maintenance);
        admin.offer(security);
        service.report(maintenance::statistics);
        Monitor monitor = new Monitor(service, database, store::statistics);
        EventLog.follow(database);
        HeapSweeper.start(loop);
        cluster.declare(settings.defaultType(), settings.bucketTypes());
        cluster.subscribe(new Cluster.Listener() {
            @Override
            public void stateChanged() {
                if (cluster.isReady()) ready.complete(null);
                if (cluster.hasLeft()) {
                    departure.complete(null);
                    ready.completeExceptionally(new IllegalStateException(
                            self + " has left its cluster; remove its data directory to start it afresh"));
                }
            }
        });
        cluster.start();
        return new FrontEnds(
                new Clients(service),
                new PbInitializer(service, admin, security),
                new HttpInitializer(service, monitor, security));
    }

    private StoreOptions storeOptions() {
        StoreOptions.Sync sync = switch (settings.sync()) {
            case ALWAYS -> StoreOptions.Sync.ALWAYS;
            case INTERVAL -> StoreOptions.Sync.INTERVAL;
        };
        return new StoreOptions(sync, settings.syncInterval(), settings.segmentBytes());
    }

    private void listen(Endpoint endpoint, Clients clients, ChannelHandler initializer) throws IOException {
        Channel listener = loop.listen(endpoint.address(), connection -> clients.accept(connection, initializer));
        parts.addFirst(() -> listener.close().syncUninterruptibly());
    }

    /** Waits for a step of the cluster's, which may refuse the node's settings or the format of its data. */
    private static <T extends @Nullable Object> T await(CompletableFuture<T> step) throws IOException {
        try {
            return step.join();
        } catch (CompletionException failure) {
            Throwable cause = failure.getCause();
            if (cause instanceof IllegalStateException || cause instanceof MalformedException) {
                throw new IOException(cause.getMessage(), cause);
            }
            throw failure;
        }
    }

    /** Stops the node, with another limit on the wait for requests under way. */
    synchronized void close(Duration limit) {
        drainLimit = limit;
        close();
    }

    /** Answers the requests under way, for up to ten seconds, then stops and saves what makes the next start quick. */
    @Override
    public synchronized void close() {
        while (!parts.isEmpty()) {
            try {
                parts.removeFirst().close();
            } catch (Exception failure) {
                LOG.error("A part of the node did not stop cleanly", failure);
            }
        }
    }
}
