package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the cluster id and epoch on every message, and reads them off. From those it knows who is reachable, keeps
 * lagging nodes supplied with entries, and holds back what this node is not yet fit to handle.
 */
final class Peers implements Transport.Receiver {
    private static final Logger LOG = LoggerFactory.getLogger(Peers.class);
    private static final int FORMAT = 1;
    private static final long HELLO_MILLIS = 1000;
    private static final long HELLO_MILLIS_OUT_OF_STEP = 200;
    private static final long MAX_HELD_BYTES = 64 << 20;
    private static final int MAX_HELD_MESSAGES = 50_000;

    interface Handler {
        void data(NodeId from, Bytes body);

        void control(NodeId from, boolean isSameCluster, long epoch, Control message);

        void reachabilityChanged(NodeId node);
    }

    /** What has been heard over the present link to a node. */
    private static final class Peer {
        long clusterId;
        // Zero until the first message.
        long epoch;
        boolean isReachable;
        boolean isUnreadable;
        long greetedAtMillis;
    }

    private record Held(long epoch, int length, Runnable delivery) {}

    private final NodeId self;
    private final Loop loop;
    private final Transport transport;
    private final AgreedLog log;
    private final Handler handler;
    private final Map<NodeId, Peer> peers = new LinkedHashMap<>();
    private List<Held> held = new ArrayList<>();
    private long heldBytes;
    private ClusterState state;
    private Bytes dataHeader;
    private Bytes controlHeader;
    private Set<NodeId> linked = Set.of();

    Peers(NodeId self, Loop loop, Transport transport, AgreedLog log, Handler handler) {
        this.self = self;
        this.loop = loop;
        this.transport = transport;
        this.log = log;
        this.handler = handler;
        this.state = log.state();
        this.dataHeader = header(true);
        this.controlHeader = header(false);
    }

    boolean isReachable(NodeId node) {
        Peer peer = peers.get(node);
        return peer == null ? node.equals(self) : peer.isReachable;
    }

    boolean isLinked(NodeId node) {
        return transport.isReachable(node);
    }

    /** Whether every member has been tried, and every node that answered has said where it stands. */
    boolean hasHeardAll() {
        return transport.hasTriedAll() && peers.values().stream().allMatch(peer -> peer.epoch > 0 || peer.isUnreadable);
    }

    boolean isBehind() {
        return peers.values().stream().anyMatch(peer -> peer.isReachable && peer.epoch > state.epoch());
    }

    /** Whether the node is reachable and has shown that it has reached the epoch. */
    boolean hasReached(NodeId node, long epoch) {
        Peer peer = peers.get(node);
        return peer != null && peer.isReachable && peer.epoch >= epoch;
    }

    boolean sendData(NodeId to, Bytes body) {
        Peer peer = peers.get(to);
        return peer != null && peer.isReachable && transport.send(to, dataHeader, body);
    }

    void send(NodeId to, Control message) {
        Encoder body = new Encoder();
        message.encode(body);
        transport.send(to, controlHeader, body.toBytes());
    }

    void sendToMembers(Control message) {
        for (Member member : state.members()) {
            if (!member.node().equals(self) && isReachable(member.node())) send(member.node(), message);
        }
    }

    /** Keeps links to the members, and to these others. */
    void keepLinks(Set<NodeId> outsiders) {
        Set<NodeId> wanted = new TreeSet<>(outsiders);
        state.members().forEach(member -> wanted.add(member.node()));
        wanted.remove(self);
        if (!wanted.equals(linked)) transport.keepLinksTo(wanted);
        linked = wanted;
    }

    /** Takes on the log's new state, runs {@code announce}, and then delivers what waited for that state. */
    void stateChanged(Runnable announce) {
        List<Held> waiting = log.state().clusterId() == state.clusterId() ? held : List.of();
        held = new ArrayList<>();
        heldBytes = 0;
        state = log.state();
        dataHeader = header(true);
        controlHeader = header(false);
        List<NodeId> flipped = new ArrayList<>();
        peers.forEach((node, peer) -> {
            if (reassess(node, peer)) flipped.add(node);
        });
        List.copyOf(peers.keySet()).forEach(this::greet);
        announce.run();
        flipped.forEach(handler::reachabilityChanged);
        waiting.forEach(this::deliverWhenFit);
    }

    void tick() {
        for (Map.Entry<NodeId, Peer> each : List.copyOf(peers.entrySet())) {
            Peer peer = each.getValue();
            boolean isInStep = peer.isReachable && peer.epoch == state.epoch();
            long silence = loop.nowMillis() - peer.greetedAtMillis;
            if (silence >= (isInStep ? HELLO_MILLIS : HELLO_MILLIS_OUT_OF_STEP)) greet(each.getKey());
        }
    }

    @Override
    public void reachabilityChanged(NodeId node) {
        if (transport.isReachable(node)) {
            Peer peer = peers.computeIfAbsent(node, any -> new Peer());
            greet(node);
            if (reassess(node, peer)) handler.reachabilityChanged(node);
            return;
        }
        Peer lost = peers.remove(node);
        if (lost != null && lost.isReachable) handler.reachabilityChanged(node);
    }

    @Override
    public void received(NodeId from, Bytes message) {
        Peer peer = peers.get(from);
        if (peer != null && peer.isReachable && peer.epoch == state.epoch() && message.startsWith(dataHeader)) {
            handler.data(from, message.from(dataHeader.length()));
            return;
        }
        if (from.equals(self)) return;
        peer = peers.computeIfAbsent(from, any -> new Peer());
        try {
            read(from, peer, new Decoder(message));
        } catch (MalformedException e) {
            if (!peer.isUnreadable) LOG.warn("Ignoring messages from {} that cannot be read: {}", from, e.getMessage());
            peer.isUnreadable = true;
        }
    }

    private void read(NodeId from, Peer peer, Decoder in) {
        int format = in.u8();
        if (format != FORMAT) throw new MalformedException("their format is " + format + ", not " + FORMAT);
        boolean isData = in.bool();
        long clusterId = in.fixed64();
        long epoch = in.varint();
        Bytes body = in.rest();
        boolean isSameCluster = clusterId == state.clusterId();
        boolean isNews = clusterId != peer.clusterId || epoch > peer.epoch;
        if (isNews) {
            peer.clusterId = clusterId;
            peer.epoch = epoch;
            if (isSameCluster && epoch > log.length()) greet(from);
        }
        if (reassess(from, peer)) handler.reachabilityChanged(from);
        if (isData) {
            if (isSameCluster) deliverWhenFit(new Held(epoch, body.length(), () -> handler.data(from, body)));
            return;
        }
        // Entries and votes are kept for long, and must not keep a network buffer alive.
        Control message = Control.decode(new Decoder(body.compact()));
        Runnable delivery = () -> handler.control(from, isSameCluster, epoch, message);
        if (isSameCluster && message instanceof Control.Hello && epoch < state.epoch()) {
            send(from, new Control.Chosen(epoch, log.since(epoch)));
        }
        if (isSameCluster && message instanceof Control.Ask) deliverWhenFit(new Held(epoch, body.length(), delivery));
        else delivery.run();
    }

    /** A message past the bounds is dropped, as the network might have dropped it. */
    private void deliverWhenFit(Held message) {
        if (message.epoch() <= state.epoch()) {
            message.delivery().run();
        } else if (held.size() < MAX_HELD_MESSAGES && heldBytes < MAX_HELD_BYTES) {
            held.add(message);
            heldBytes += message.length();
        }
    }

    private void greet(NodeId node) {
        Peer peer = peers.get(node);
        if (peer == null) return;
        peer.greetedAtMillis = loop.nowMillis();
        Member me = state.member(self);
        send(node, new Control.Hello(me != null && me.isVoter() && state.member(node) != null));
    }

    /** Says whether the peer's reachability changed. */
    private boolean reassess(NodeId node, Peer peer) {
        boolean was = peer.isReachable;
        peer.isReachable = peer.epoch > 0 && peer.clusterId == state.clusterId() && transport.isReachable(node);
        return peer.isReachable != was;
    }

    private Bytes header(boolean isData) {
        return new Encoder()
                .u8(FORMAT)
                .bool(isData)
                .fixed64(state.clusterId())
                .varint(state.epoch())
                .toBytes();
    }
}
