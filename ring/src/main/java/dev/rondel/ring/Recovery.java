package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts a new generation of the log when a majority is lost for good. Its first entry is the only one that no vote
 * decides. Nodes of different generations exchange neither data nor votes, and the older takes the newer's log on
 * meeting it: a survivor then carries on, and a member that was given up finds that it has been removed.
 */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
    private static final long SPREAD_MILLIS = 5000;

    private record Pending(long lineage, long untilMillis, Consumer<Outcome> reply) {}

    private final NodeId self;
    private final Loop loop;
    private final AgreedLog log;
    private final Peers peers;
    private final Proposals proposals;
    private @Nullable Pending pending;

    Recovery(NodeId self, Loop loop, AgreedLog log, Peers peers, Proposals proposals) {
        this.self = self;
        this.loop = loop;
        this.log = log;
        this.peers = peers;
        this.proposals = proposals;
    }

    void start(Set<NodeId> named, Consumer<Outcome> reply) {
        String problem = obstacle(named);
        if (problem != null) {
            loop.execute(() -> reply.accept(Outcome.refused(problem)));
            return;
        }
        ClusterState state = log.state();
        Map<NodeId, Long> survivors = new TreeMap<>();
        for (Member member : state.members()) {
            if (member.isVoter() && peers.isReachable(member.node()))
                survivors.put(member.node(), peers.incarnationOf(member.node()));
        }
        Ring ring = state.membership().claimFor(List.copyOf(survivors.keySet()), Map.of(), state.usualNVal());
        // The random part tells apart two recoveries from one generation.
        long lineage = (state.generation() + 1) << Integer.SIZE | loop.random().nextInt(Integer.MAX_VALUE);
        LOG.warn("Recovering from the loss of {}: only {} remain", named, survivors.keySet());
        pending = new Pending(lineage, loop.nowMillis() + SPREAD_MILLIS, reply);
        log.learn(state.epoch(), List.of(Entries.of(0, new Change.Recover(lineage, survivors, ring))));
    }

    /** Takes the log that a peer has sent if it is of a later generation of this cluster. */
    void consider(NodeId from, List<Bytes> history) {
        if (log.isSwitching() || !log.sharesFoundingWith(history)) return;
        ClusterState theirs = Entries.fold(history);
        if (theirs.lineage() <= log.state().lineage()) return;
        LOG.warn(
                "{} shows that the cluster was recovered from a lost majority, {} this node",
                from,
                theirs.member(self) == null ? "without" : "with");
        log.replaceWith(history);
    }

    void advance() {
        Pending done = pending;
        ClusterState state = log.state();
        if (done == null || state.lineage() < done.lineage()) return;
        boolean hasSpread = state.members().stream().allMatch(member -> peers.isReachable(member.node()));
        if (!hasSpread && loop.nowMillis() < done.untilMillis()) return;
        pending = null;
        Outcome outcome = state.lineage() == done.lineage()
                ? Outcome.DONE
                : Outcome.refused("A recovery on another node took the place of this one");
        loop.execute(() -> done.reply().accept(outcome));
    }

    private @Nullable String obstacle(Set<NodeId> named) {
        Member me = log.state().member(self);
        if (me == null || !me.isVoter()) return "This node has no vote; recover from a member that has one";
        if (proposals.canReachQuorum())
            return "A majority of the members is reachable; use `cluster force-remove` for those that are lost";
        if (pending != null || !proposals.isUpToDate()) return "This node is still catching up; try again";
        List<NodeId> lost = log.state().members().stream()
                .filter(member -> member.isVoter() && !peers.canVote(member))
                .map(Member::node)
                .toList();
        if (named.equals(Set.copyOf(lost))) return null;
        return "Recovery removes for good every member that does not answer, with whatever only they held. Make sure"
                + " that those are stopped, and then name exactly the members that cannot vote: "
                + lost.stream().map(NodeId::toString).collect(Collectors.joining(","));
    }
}
