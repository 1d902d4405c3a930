package dev.rondel.ring.shell;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Transport;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link Transport} over TCP, with one connection to each peer for both directions.
 *
 * <p>Either end may dial. After an exchange of {@link Hello}s the greater node offers the connection with a
 * heartbeat, and the lesser accepts it with another, or closes it if it has a sound link already. As one end
 * chooses, dials that cross never cost a message.
 *
 * <p>Silence is counted in this node's own ticks, which stop when its loop does, so a node that was paused or
 * starved blames nobody. A silent link stays open while a new one is dialled: a peer that was only paused
 * wakes to find its links as it left them.
 */
public final class Links implements Transport {
    private static final Logger LOG = LoggerFactory.getLogger(Links.class);

    static final long TICK_MILLIS = 200;
    private static final int HEARTBEAT_TICKS = 3;
    private static final int HANDSHAKE_TICKS = 7;
    private static final int TLS_HANDSHAKE_TICKS = 20;
    private static final int SUSPECT_TICKS = 23;
    private static final int SUSPECT_TICKS_IF_DOUBTED = 15;
    private static final long COMPLAINT_GAP_MILLIS = 10_000;

    /** A write that waits here is held twice, and several peers may lag at once. */
    static final long MAX_QUEUED_BYTES =
            Math.min(320L << 20, Runtime.getRuntime().maxMemory() / 8);

    private static final long ROOMY_BYTES = Math.min(64L << 20, MAX_QUEUED_BYTES / 2);

    /** Acknowledgements and refusals are no larger, and still fit in a queue that takes nothing else. */
    private static final int BRIEF_BYTES = 128;

    private final NettyLoop loop;
    private final NodeId self;
    private final long tickMillis;
    private final @Nullable LinkTls tls;
    private final Channel listener;
    private final Dialler dialler;

    private final Set<Connection> connections = new LinkedHashSet<>();
    private final Map<NodeId, Connection> links = new HashMap<>();
    private final Set<NodeId> suspected = new HashSet<>();
    private final Set<NodeId> dialling = new HashSet<>();
    private final Set<NodeId> untried = new HashSet<>();
    private Set<NodeId> kept = Set.of();
    private Set<NodeId> doubted = Set.of();
    private Set<NodeId> cutOff = Set.of();

    private @Nullable Receiver receiver;
    private @Nullable Seat seat;
    private long incarnation;
    private long nextComplaintMillis;

    /** Takes the node's link port. Peers that dial it wait for {@link #start}. Call it off the loop. */
    public Links(NettyLoop loop, NodeId self) throws IOException {
        this(loop, self, null);
    }

    /** The links are in the clear if {@code tls} is null. */
    public Links(NettyLoop loop, NodeId self, @Nullable LinkTls tls) throws IOException {
        this(loop, self, TICK_MILLIS, tls);
    }

    Links(NettyLoop loop, NodeId self, long tickMillis) throws IOException {
        this(loop, self, tickMillis, null);
    }

    private Links(NettyLoop loop, NodeId self, long tickMillis, @Nullable LinkTls tls) throws IOException {
        this.tls = tls;
        this.loop = loop;
        this.self = self;
        this.tickMillis = tickMillis;
        InetSocketAddress address = new InetSocketAddress(self.host(), self.port());
        listener = loop.reserve(address, channel -> attach(channel, null));
        dialler = new Dialler(loop, address.getAddress());
    }

    @Override
    public void start(Receiver receiver) {
        this.receiver = receiver;
        incarnation = loop.random().nextLong();
        listener.config().setAutoRead(true);
        loop.every(tickMillis, this::tick);
        dialMissing();
    }

    @Override
    public void keepLinksTo(Set<NodeId> peers) {
        Set<NodeId> others = new HashSet<>(peers);
        others.remove(self);
        for (NodeId peer : others) {
            if (!kept.contains(peer) && !links.containsKey(peer)) untried.add(peer);
        }
        untried.retainAll(others);
        kept = others;
        if (receiver != null) dialMissing();
    }

    @Override
    public boolean hasTriedAll() {
        return untried.isEmpty();
    }

    @Override
    public boolean isReachable(NodeId peer) {
        return soundLink(peer) != null;
    }

    @Override
    public boolean hasRoom(NodeId peer) {
        Connection link = soundLink(peer);
        return link == null || link.queuedBytes() < ROOMY_BYTES;
    }

    @Override
    public boolean send(NodeId to, Bytes header, Bytes body) {
        Connection link = soundLink(to);
        long limit = body.length() <= BRIEF_BYTES ? 2 * MAX_QUEUED_BYTES : MAX_QUEUED_BYTES;
        if (link == null || link.queuedBytes() >= limit) return false;
        if ((long) header.length() + body.length() > Frames.MAX_MESSAGE_BYTES) return false;
        link.sendMessage(header, body);
        return true;
    }

    /** Pretends to a partition: closes the links to just these peers, and neither dials nor answers them. */
    public void cutOff(Set<NodeId> peers) {
        cutOff = peers;
        for (Connection connection : List.copyOf(connections)) {
            if (connection.isGreeted() && peers.contains(connection.hello().from())) connection.close();
        }
    }

    NodeId self() {
        return self;
    }

    @Nullable
    LinkTls tls() {
        return tls;
    }

    Set<NodeId> kept() {
        return kept;
    }

    /** Tells peers, now and in later handshakes, where this node sits in Akka Cluster. */
    void announce(@Nullable Seat newSeat) {
        if (Objects.equals(seat, newSeat)) return;
        seat = newSeat;
        links.forEach((peer, link) -> link.sendHello(helloTo(peer)));
    }

    @Nullable
    Seat seatOf(NodeId peer) {
        Connection link = soundLink(peer);
        return link == null ? null : link.hello().seat();
    }

    /** Peers that Akka's failure detector has given up on. They are allowed less silence, but never none. */
    void doubt(Set<NodeId> peers) {
        doubted = peers;
    }

    Hello helloTo(NodeId peer) {
        return new Hello(self, peer, incarnation, seat);
    }

    void greeted(Connection connection, Hello hello) {
        NodeId peer = hello.from();
        NodeId dialled = connection.dialled();
        if (!hello.to().equals(self))
            throw new MalformedException("%s wants %s, not %s".formatted(peer, hello.to(), self));
        if (peer.equals(self) || (dialled != null && !dialled.equals(peer))) {
            throw new MalformedException("it calls itself " + peer);
        }
        if (cutOff.contains(peer)) {
            connection.close();
            return;
        }
        // The peer may be dialling because this node was paused. A sign of life saves the link that they have.
        Connection link = links.get(peer);
        if (link != null) link.sendHeartbeat();
        if (dialled == null) connection.sendHello(helloTo(peer));
        if (!choosesFor(peer)) connection.sendHeartbeat();
    }

    void offered(Connection connection) {
        NodeId peer = connection.hello().from();
        if (choosesFor(peer)) {
            Connection sound = soundLink(peer);
            if (sound != null
                    && sound.hello().incarnation() == connection.hello().incarnation()) {
                connection.close();
                return;
            }
            connection.sendHeartbeat();
        }
        Connection replaced = links.get(peer);
        if (replaced != null) replaced.close();
        connection.adopt();
        if (connection.dialled() != null) dialling.remove(peer);
        links.put(peer, connection);
        untried.remove(peer);
        // The seat may have changed since the handshake began.
        connection.sendHello(helloTo(peer));
        changed(peer, "is reachable");
    }

    void heard(Connection link) {
        NodeId peer = link.hello().from();
        if (!suspected.isEmpty() && suspected.remove(peer)) changed(peer, "is reachable again");
    }

    void received(NodeId from, Bytes message) {
        NettyLoop.runGuarded(() -> requireNonNull(receiver).received(from, message));
    }

    void closed(Connection connection) {
        connections.remove(connection);
        if (connection.isAdopted()) {
            NodeId peer = connection.hello().from();
            links.remove(peer);
            if (!suspected.remove(peer)) changed(peer, "is unreachable: its link closed");
        } else if (connection.dialled() != null) {
            // A peer that answered has not failed its try: it has chosen its own dial, which is about to arrive.
            if (connection.isGreeted()) dialling.remove(connection.dialled());
            else dialFailed(connection.dialled());
        }
    }

    /** Logs at a bounded rate, as a node with a wrong name for this one dials five times a second. */
    void complain(String action, Throwable cause) {
        if (loop.nowMillis() < nextComplaintMillis) return;
        nextComplaintMillis = loop.nowMillis() + COMPLAINT_GAP_MILLIS;
        LOG.warn("{}: {}", action, cause.getMessage());
    }

    private boolean choosesFor(NodeId peer) {
        return self.compareTo(peer) < 0;
    }

    private @Nullable Connection soundLink(NodeId peer) {
        return !suspected.isEmpty() && suspected.contains(peer) ? null : links.get(peer);
    }

    private void tick() {
        for (Connection connection : List.copyOf(connections)) {
            connection.tick();
            if (connection.isAdopted()) watch(connection);
            else if (connection.ticksSinceRead() >= (tls == null ? HANDSHAKE_TICKS : TLS_HANDSHAKE_TICKS))
                connection.close();
        }
        dialMissing();
    }

    private void watch(Connection link) {
        NodeId peer = link.hello().from();
        if (link.ticksSinceWrite() >= HEARTBEAT_TICKS && link.queuedBytes() == 0) link.sendHeartbeat();
        if (link.ticksSinceRead() < (doubted.contains(peer) ? SUSPECT_TICKS_IF_DOUBTED : SUSPECT_TICKS)) return;
        if (suspected.add(peer)) changed(peer, "is unreachable: it has fallen silent");
        if (!kept.contains(peer)) link.close();
    }

    private void dialMissing() {
        for (NodeId peer : kept) {
            if (cutOff.contains(peer)) {
                untried.remove(peer);
            } else if (!isReachable(peer) && dialling.add(peer)) {
                dialler.dial(peer, channel -> attach(channel, peer), () -> dialFailed(peer));
            }
        }
    }

    private void dialFailed(NodeId peer) {
        dialling.remove(peer);
        untried.remove(peer);
    }

    private Connection attach(Channel channel, @Nullable NodeId dialled) {
        Connection connection = new Connection(this, loop, channel, dialled);
        connections.add(connection);
        if (tls != null) channel.pipeline().addLast(new SslHandler(tls.engine(dialled != null), LinkTls.HANDSHAKES));
        channel.pipeline().addLast(connection);
        return connection;
    }

    private void changed(NodeId peer, String news) {
        if (loop.isClosing()) return;
        if (isReachable(peer) || !kept.contains(peer)) LOG.info("{} {}", peer, news);
        else LOG.warn("{} {}", peer, news);
        NettyLoop.runGuarded(() -> requireNonNull(receiver).reachabilityChanged(peer));
    }
}
