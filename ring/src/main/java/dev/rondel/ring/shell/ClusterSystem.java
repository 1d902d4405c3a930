package dev.rondel.ring.shell;

import akka.actor.ActorSystem;
import akka.actor.Address;
import akka.actor.BootstrapSetup;
import akka.actor.setup.ActorSystemSetup;
import akka.cluster.Cluster;
import akka.cluster.ClusterEvent.CurrentClusterState;
import akka.cluster.Member;
import akka.cluster.MemberStatus;
import akka.remote.artery.tcp.SSLEngineProviderSetup;
import dev.rondel.ring.NodeId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An actor system that makes one attempt to be a member of one Akka cluster. See {@link Gossip}. */
final class ClusterSystem implements AutoCloseable {
    private static final String NAME = "rondel-gossip";
    /** A member's role says which node it is, since its address changes from one start to the next. */
    private static final String ROLE_PREFIX = "node:";

    private final ActorSystem system;
    private final Cluster cluster;
    private final NodeId self;
    private final Seat seat;

    private ClusterSystem(NodeId self, int port, @Nullable LinkTls tls, long foundedMicros) {
        this.self = self;
        Map<String, Object> settings = Map.of(
                "akka.remote.artery.canonical.hostname", self.host(),
                "akka.remote.artery.canonical.port", port,
                "akka.remote.artery.advanced.tcp.outbound-client-hostname", self.host(),
                "akka.remote.artery.transport", tls == null ? "tcp" : "tls-tcp",
                "akka.cluster.roles", List.of(ROLE_PREFIX + self));
        ActorSystemSetup setup = ActorSystemSetup.create(BootstrapSetup.create(Actors.config("gossip", settings)));
        if (tls != null) setup = setup.withSetup(SSLEngineProviderSetup.create(_ -> new GossipTls(tls)));
        system = ActorSystem.create(NAME, setup);
        cluster = Cluster.get(system);
        seat = new Seat(
                cluster.selfAddress().getPort().orElseThrow(),
                cluster.selfUniqueAddress().longUid(),
                foundedMicros);
    }

    static ClusterSystem founding(NodeId self, int port, @Nullable LinkTls tls, long nowMicros) {
        ClusterSystem founder = new ClusterSystem(self, port, tls, nowMicros);
        founder.cluster.join(founder.cluster.selfAddress());
        return founder;
    }

    static ClusterSystem joining(NodeId self, int port, @Nullable LinkTls tls, NodeId host, Seat hostSeat) {
        ClusterSystem joiner = new ClusterSystem(self, port, tls, hostSeat.foundedMicros());
        joiner.cluster.join(new Address("akka", NAME, host.host(), hostSeat.port()));
        return joiner;
    }

    Seat seat() {
        return seat;
    }

    boolean isMember() {
        return isLive(cluster.selfMember());
    }

    boolean isExpelled() {
        return cluster.isTerminated();
    }

    /** One entry a node. Of a restarted node's members, the one that it now announces or Akka can reach counts. */
    List<Gossip.Member> members(Function<NodeId, @Nullable Seat> seats) {
        CurrentClusterState state = cluster.state();
        Map<NodeId, Gossip.Member> byNode = new TreeMap<>();
        for (Member member : state.getMembers()) {
            NodeId node = nodeOf(member);
            if (node == null || !isLive(member) || isSuperseded(member, node, seats)) continue;
            boolean reachable = !state.unreachable().contains(member);
            Gossip.Member view = new Gossip.Member(node, member.status().toString(), reachable);
            byNode.merge(node, view, (first, second) -> first.reachable() ? first : second);
        }
        return List.copyOf(byNode.values());
    }

    /**
     * Removes unreachable members that are known to be gone for good: the earlier actor systems of restarted nodes,
     * and nodes that have left Rondel's cluster. Being unreachable is never enough.
     */
    void forgetDeparted(Set<NodeId> peers, Function<NodeId, @Nullable Seat> seats) {
        for (Member member : cluster.state().getUnreachable()) {
            // Akka downs by address, and with a fixed port it replaces an earlier member unasked.
            if (!isLive(member) || member.address().equals(cluster.selfAddress())) continue;
            NodeId node = nodeOf(member);
            if (node == null || !peers.contains(node) || isSuperseded(member, node, seats))
                cluster.down(member.address());
        }
    }

    private boolean isSuperseded(Member member, NodeId node, Function<NodeId, @Nullable Seat> seats) {
        Seat current = node.equals(self) ? seat : seats.apply(node);
        return current != null && current.uid() != member.uniqueAddress().longUid();
    }

    private static boolean isLive(Member member) {
        return !member.status().equals(MemberStatus.down()) && !member.status().equals(MemberStatus.removed());
    }

    private static @Nullable NodeId nodeOf(Member member) {
        for (String role : member.getRoles()) {
            if (role.startsWith(ROLE_PREFIX)) return NodeId.parse(role.substring(ROLE_PREFIX.length()));
        }
        return null;
    }

    @Override
    public void close() {
        Actors.stop(system);
    }
}
