package dev.rondel.ring;

import static java.util.Objects.requireNonNull;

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
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts the cluster id, lineage and epoch on every message, and reads them off. From those it knows who is reachable, keeps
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
        long lineage;
        // Zero until the first message.
        long epoch;
        Control.@Nullable Hello hello;
        boolean isReachable;
        boolean isUnreadable;
        long greetedAtMillis;
    }

    private record Held(long epoch, int length, Runnable delivery) {}

    private final NodeId self;
    private final Loop loop;
    private final Transport transport;
    private final AgreedLog log;
    private final Witness witness;
    private final Handler handler;
    private final Map<NodeId, Peer> peers = new LinkedHashMap<>();
    private List<Held> held = new ArrayList<>();
    private long heldBytes;
    private ClusterState state;
    private Bytes dataHeader;
    private Bytes controlHeader;
    private Set<NodeId> linked = Set.of();
    private Backlog backlog = Backlog.NONE;
    private long greetings;
    private boolean hasHeardAll;

    Peers(NodeId self, Loop loop, Transport transport, AgreedLog log, Witness witness, Handler handler) {
        this.self = self;
        this.loop = loop;
        this.transport = transport;
        this.log = log;
        this.witness = witness;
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

    /** Whether, since the start, every member has been tried, and every node that answered has said where it stands. */
    boolean hasHeardAll() {
        hasHeardAll = hasHeardAll
                || (transport.hasTriedAll()
                        && peers.values().stream().allMatch(peer -> peer.hello != null || peer.isUnreadable));
        return hasHeardAll;
    }

    boolean isBehind() {
        return peers.values().stream()
                .anyMatch(peer -> peer.clusterId == state.clusterId()
                        && (peer.lineage == state.lineage()
                                ? peer.epoch > state.epoch()
                                : peer.lineage > state.lineage()));
    }

    /** Whether the member is reachable, with the journal that the log knows it by and all of it. */
    boolean canVote(Member member) {
        Trail.Pair shown = trailsOf(member.node());
        Trail.Pair seen = witness.seenOf(member.node());
        return shown != null
                && shown.journal().id() == member.incarnation()
                && (seen == null || !shown.journal().isRolledBackFrom(seen.journal()));
    }

    /** Whether the member is reachable, and has lost something that the log does not know of yet. */
    boolean showsLoss(Member member) {
        Trail.Pair shown = trailsOf(member.node());
        if (shown == null) return false;
        if (!canVote(member) || member.profile().namesOtherDataThan(shown.data().id())) return true;
        if (member.node().equals(self)) return witness.isDataRolledBack() || log.isSwitching();
        Trail.Pair seen = witness.seenOf(member.node());
        return seen != null && shown.data().isRolledBackFrom(seen.data());
    }

    long incarnationOf(NodeId reachable) {
        return requireNonNull(trailsOf(reachable)).journal().id();
    }

    private Trail.@Nullable Pair trailsOf(NodeId node) {
        if (node.equals(self)) return witness.own();
        Control.Hello hello = helloOf(node);
        return hello == null ? null : hello.mine();
    }

    private Control.@Nullable Hello helloOf(NodeId node) {
        Peer peer = peers.get(node);
        return peer == null || !peer.isReachable ? null : peer.hello;
    }

    void announce(Backlog own) {
        backlog = own;
    }

    @Nullable
    Backlog backlogOf(NodeId node) {
        if (node.equals(self)) return backlog;
        Control.Hello hello = helloOf(node);
        return hello == null ? null : hello.backlog();
    }

    /** Whether the node is reachable and has shown that it has reached the epoch. */
    boolean hasReached(NodeId node, long epoch) {
        Peer peer = peers.get(node);
        return peer != null && peer.isReachable && peer.epoch >= epoch;
    }

    boolean hasReachedIfThere(NodeId node, long epoch) {
        return node.equals(self) || !isReachable(node) || hasReached(node, epoch);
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
        List<Held> waiting = log.state().sharesLogWith(state) ? held : List.of();
        held = new ArrayList<>();
        heldBytes = 0;
        state = log.state();
        dataHeader = header(true);
        controlHeader = header(false);
        List<NodeId> flipped = new ArrayList<>();
        peers.forEach((node, peer) -> {
            if (reassess(node, peer)) flipped.add(node);
        });
        greetAll();
        announce.run();
        flipped.forEach(handler::reachabilityChanged);
        waiting.forEach(this::deliverWhenFit);
    }

    void tick() {
        witness.tick(this::greetAll);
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
        long lineage = in.varint();
        long epoch = in.smallVarint();
        Bytes body = in.rest();
        boolean isSameCluster = clusterId == state.clusterId() && lineage == state.lineage();
        boolean isNews =
                clusterId != peer.clusterId || (lineage == peer.lineage ? epoch > peer.epoch : lineage > peer.lineage);
        if (isNews) {
            peer.clusterId = clusterId;
            peer.lineage = lineage;
            peer.epoch = epoch;
            if (isSameCluster && epoch > log.length()) greet(from);
        }
        // Entries and votes are kept for long, and must not keep a network buffer alive.
        Control message = isData ? null : Control.decode(new Decoder(body.compact()));
        if (message instanceof Control.Hello hello) greeted(from, peer, hello);
        if (reassess(from, peer)) handler.reachabilityChanged(from);
        if (message == null) {
            if (isSameCluster) deliverWhenFit(new Held(epoch, body.length(), () -> deliverData(from, body)));
            return;
        }
        if (message instanceof Control.Hello && clusterId == state.clusterId() && lineage < state.lineage()) {
            send(from, new Control.History(log.since(0)));
        }
        Runnable delivery = () -> handler.control(from, isSameCluster, epoch, message);
        if (isSameCluster && message instanceof Control.Hello && epoch < state.epoch()) {
            send(from, new Control.Chosen(epoch, log.since(epoch)));
        }
        if (isSameCluster && message instanceof Control.Ask) deliverWhenFit(new Held(epoch, body.length(), delivery));
        else delivery.run();
    }

    private void greeted(NodeId from, Peer peer, Control.Hello hello) {
        if (peer.hello != null && peer.hello.serial() >= hello.serial()) return;
        peer.hello = hello;
        witness.saw(from, hello.mine());
        if (hello.yours() != null) witness.heard(from, hello.yours());
    }

    /** A node that has been removed is not listened to, nor is one that has yet to show what it holds. */
    private void deliverData(NodeId from, Bytes body) {
        if (isReachable(from)) handler.data(from, body);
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

    private void greetAll() {
        List.copyOf(peers.keySet()).forEach(this::greet);
    }

    void greet(NodeId node) {
        Peer peer = peers.get(node);
        if (peer == null) return;
        peer.greetedAtMillis = loop.nowMillis();
        Member me = state.member(self);
        boolean claims = me != null && me.isVoter() && state.member(node) != null;
        send(node, new Control.Hello(++greetings, claims, backlog, witness.own(), witness.seenOf(node)));
    }

    /** Says whether the peer's reachability changed. */
    private boolean reassess(NodeId node, Peer peer) {
        boolean was = peer.isReachable;
        peer.isReachable = peer.hello != null
                && peer.clusterId == state.clusterId()
                && peer.lineage == state.lineage()
                && state.member(node) != null
                && transport.isReachable(node);
        return peer.isReachable != was;
    }

    private Bytes header(boolean isData) {
        return new Encoder()
                .u8(FORMAT)
                .bool(isData)
                .fixed64(state.clusterId())
                .varint(state.lineage())
                .varint(state.epoch())
                .toBytes();
    }
}
