package dev.rondel.ring.sim;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Transport;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Links between simulated nodes. It drops, repeats, delays and partitions, and each end notices a change late. */
public final class SimNetwork {
    private static final int NOTICE_MILLIS = 20;

    private final Simulation simulation;
    private final Map<NodeId, Endpoint> endpoints = new TreeMap<>();
    private final Set<Set<NodeId>> cuts = new HashSet<>();
    private final Set<List<NodeId>> muted = new HashSet<>();
    private final Set<List<NodeId>> congested = new HashSet<>();
    private final Map<List<NodeId>, Integer> delays = new HashMap<>();
    /** Rises with whatever may make or break a link. */
    private long changes;

    private double dropRate;
    private double repeatRate;
    private int maxDelayMillis = 1;
    private long messagesSent;
    private long bytesSent;

    public SimNetwork(Simulation simulation) {
        this.simulation = simulation;
    }

    /** The transport for one run of a node. Its links break when the loop crashes. */
    public Transport attach(NodeId node, SimLoop loop) {
        loop.onCrash(() -> changes++);
        return new Endpoint(node, loop);
    }

    /** With a longest delay above 1, messages overtake each other. */
    public void setFaults(double dropRate, double repeatRate, int maxDelayMillis) {
        this.dropRate = dropRate;
        this.repeatRate = repeatRate;
        this.maxDelayMillis = maxDelayMillis;
    }

    /** Cuts every link from one side to the other. */
    public void partition(Collection<NodeId> side, Collection<NodeId> otherSide) {
        changes++;
        for (NodeId a : side) {
            for (NodeId b : otherSide) {
                if (!a.equals(b)) cuts.add(Set.of(a, b));
            }
        }
    }

    /** Loses every message in one direction, while both ends take the link to be up. */
    public void mute(NodeId from, NodeId to) {
        muted.add(List.of(from, to));
    }

    /** Makes the messages sent from now on in one direction this much later. */
    public void delay(NodeId from, NodeId to, int millis) {
        delays.put(List.of(from, to), millis);
    }

    /** Fills the link's queue in one direction, so that it has no room and refuses messages. */
    public void congest(NodeId from, NodeId to) {
        congested.add(List.of(from, to));
    }

    /** Ends all partitions, muting and congestion. */
    public void heal() {
        changes++;
        muted.clear();
        delays.clear();
        congested.clear();
        cuts.clear();
    }

    /** By all nodes so far, whether or not they arrived. */
    public long messagesSent() {
        return messagesSent;
    }

    public long bytesSent() {
        return bytesSent;
    }

    private final class Endpoint implements Transport {
        private final NodeId self;
        private final SimLoop loop;
        private final Map<NodeId, Endpoint> links = new TreeMap<>();
        private Set<NodeId> wanted = Set.of();
        private boolean hasTriedAll = true;
        private long changesNoticed = -1;
        private Receiver receiver;

        Endpoint(NodeId self, SimLoop loop) {
            this.self = self;
            this.loop = loop;
        }

        @Override
        public void start(Receiver receiver) {
            this.receiver = receiver;
            endpoints.put(self, this);
            changes++;
            loop.every(NOTICE_MILLIS, this::noticeLinks);
        }

        @Override
        public void keepLinksTo(Set<NodeId> peers) {
            hasTriedAll &= wanted.containsAll(peers);
            wanted = Set.copyOf(peers);
            changes++;
        }

        @Override
        public boolean hasTriedAll() {
            return hasTriedAll;
        }

        @Override
        public boolean isReachable(NodeId peer) {
            return links.containsKey(peer);
        }

        @Override
        public boolean hasRoom(NodeId peer) {
            return congested.isEmpty() || !congested.contains(List.of(self, peer));
        }

        @Override
        public boolean send(NodeId to, Bytes header, Bytes body) {
            Endpoint target = links.get(to);
            if (target == null || !hasRoom(to)) return false;
            messagesSent++;
            bytesSent += header.length() + body.length();
            if (!muted.isEmpty() && muted.contains(List.of(self, to))) return true;
            if (simulation.chance(dropRate)) return true;
            Bytes message = header.concat(body);
            int late = delays.isEmpty() ? 0 : delays.getOrDefault(List.of(self, to), 0);
            do {
                target.loop.after(late + simulation.random().nextInt(1, maxDelayMillis + 1), () -> {
                    if (!isCutFrom(target) && target.links.get(self) == this) target.receiver.received(self, message);
                });
            } while (simulation.chance(repeatRate));
            return true;
        }

        private void noticeLinks() {
            if (changesNoticed == changes) return;
            changesNoticed = changes;
            for (Endpoint linked : List.copyOf(links.values())) {
                if (canLinkTo(linked)) continue;
                links.remove(linked.self);
                receiver.reachabilityChanged(linked.self);
            }
            for (Endpoint other : endpoints.values()) {
                if (other == this || !canLinkTo(other)) continue;
                linkTo(other);
                other.linkTo(this);
            }
            hasTriedAll = true;
        }

        private void linkTo(Endpoint other) {
            if (links.get(other.self) == other) return;
            // A link to the peer's earlier run is seen to break first.
            if (links.remove(other.self) != null) receiver.reachabilityChanged(other.self);
            links.put(other.self, other);
            receiver.reachabilityChanged(other.self);
        }

        private boolean canLinkTo(Endpoint other) {
            return other.loop.isAlive()
                    && !isCutFrom(other)
                    && (wanted.contains(other.self) || other.wanted.contains(self));
        }

        private boolean isCutFrom(Endpoint other) {
            return !cuts.isEmpty() && cuts.contains(Set.of(self, other.self));
        }
    }
}
