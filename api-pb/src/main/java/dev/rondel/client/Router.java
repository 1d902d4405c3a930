package dev.rondel.client;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Empty;
import com.google.protobuf.Parser;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RingResp;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps track of the cluster, and chooses the nodes for each request. */
@SuppressWarnings("FutureReturnValueIgnored") // A probe or a refresh that fails is made again at a later tick.
final class Router implements AutoCloseable {
    private static final long TICK_MILLIS = 500;
    private static final int TICKS_PER_REFRESH = 10;

    private final Dialer dialer;
    private final boolean discovers;
    private final Map<InetSocketAddress, Node> known = new ConcurrentHashMap<>();
    private final Set<Node> probed = ConcurrentHashMap.newKeySet();
    private final List<Node> contactPoints;
    private final AtomicInteger turn = new AtomicInteger();
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(work -> new Futures.ClientThread("timer", work));
    private volatile Topology topology;
    private long ticks;

    Router(List<InetSocketAddress> addresses, Dialer dialer, boolean discovers) {
        this.dialer = dialer;
        this.discovers = discovers;
        this.contactPoints = addresses.stream().distinct().map(this::nodeAt).toList();
        this.topology = Topology.unknown(contactPoints);
    }

    /** Completes once a node has answered. */
    CompletableFuture<Void> start() {
        timer.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
        return discovers ? refresh() : Futures.discarding(send(ping()));
    }

    <M> CompletableFuture<M> send(Request<M> request) {
        if (timer.isShutdown())
            return CompletableFuture.failedFuture(new IllegalStateException("the client is closed"));
        return Delivery.start(request, plan(request.key()));
    }

    /** Nodes that seem down come last, but are still tried: they may be back. */
    List<Node> plan(@Nullable Key key) {
        List<Node> plan = topology.plan(key, key == null ? turn.getAndIncrement() : 0);
        if (plan.stream().noneMatch(Node::isDown)) return plan;
        Map<Boolean, List<Node>> byDown = plan.stream().collect(Collectors.partitioningBy(Node::isDown));
        return Stream.of(false, true)
                .flatMap(down -> requireNonNull(byDown.get(down)).stream())
                .toList();
    }

    List<Node> members() {
        Topology now = topology;
        return now.nodes().subList(0, now.members());
    }

    Request<Empty> ping() {
        return question(MessageCode.PING_REQ, MessageCode.PING_RESP, Empty.parser());
    }

    @Override
    public void close() {
        synchronized (this) {
            timer.shutdown();
        }
        known.values().forEach(Node::close);
    }

    private void tick() {
        known.values().forEach(Node::closeSilentConnections);
        for (Node node : topology.nodes()) {
            if (node.isDown() && probed.add(node))
                Delivery.start(ping(), List.of(node)).whenComplete((_, _) -> probed.remove(node));
        }
        if (discovers && ++ticks % TICKS_PER_REFRESH == 0) refresh();
    }

    private CompletableFuture<Void> refresh() {
        return send(question(MessageCode.RING_REQ, MessageCode.RING_RESP, RingResp.parser()))
                .thenAccept(ring -> adopt(ring).forEach(Node::close))
                // Riak has no such call, and is used through the contact points alone.
                .exceptionallyCompose(failure -> Futures.cause(failure) instanceof InvalidRequestException
                        ? CompletableFuture.completedFuture(null)
                        : CompletableFuture.failedFuture(failure));
    }

    /** Returns the nodes to forget: those that have left and have stopped, so that no request is cut short. */
    private synchronized List<Node> adopt(RingResp ring) {
        if (timer.isShutdown() || ring.getVersion() < topology.version()) return List.of();
        Topology next = Topology.of(ring, contactPoints, this::nodeAt);
        topology = next;
        List<Node> gone = known.values().stream()
                .filter(node -> node.isDown() && !next.nodes().contains(node))
                .toList();
        known.values().removeAll(gone);
        return gone;
    }

    /** A request with no body, which a node answers at once. */
    private <M> Request<M> question(MessageCode code, MessageCode replyCode, Parser<M> parser) {
        return new Request<>(code, null, replyCode, parser, Request.Effect.READ, null, dialer.timeout());
    }

    private Node nodeAt(InetSocketAddress address) {
        return known.computeIfAbsent(address, _ -> new Node(address, dialer));
    }
}
