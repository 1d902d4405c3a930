package dev.rondel.ring;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves this node from its own cluster of one into another.
 *
 * <p>A newcomer asks to be listed. A member that lost its disk is listed already, and is told so by its peers. Either
 * then takes the cluster's log for its own. One that is listed under a lost incarnation has no vote until an entry
 * names the new one, since it has forgotten what it promised.
 */
final class Admission {
    private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
    private static final long RESEND_MILLIS = 200;
    private static final long RECONSIDER_MILLIS = 5000;
    private static final long REACH_MILLIS = 3000;
    private static final long DEADLINE_MILLIS = 15_000;

    private static final class Joining {
        final NodeId target;
        final Consumer<Outcome> reply;
        final long sinceMillis;

        @Nullable
        Long clusterId;

        Joining(NodeId target, Consumer<Outcome> reply, long sinceMillis) {
            this.target = target;
            this.reply = reply;
            this.sinceMillis = sinceMillis;
        }
    }

    private final NodeId self;
    private final Loop loop;
    private final AgreedLog log;
    private final Peers peers;
    private final Proposals proposals;
    private final Declarations declarations;
    private final Supplier<Profile> profile;
    private final Set<NodeId> applicants = new HashSet<>();
    // Voters of another cluster that list this node.
    private final Set<NodeId> callers = new TreeSet<>();
    // Members of the cluster that this node was in before it lost its journal, until they say that it is none.
    private final Set<NodeId> formerPeers = new TreeSet<>();
    private final List<Supplier<@Nullable String>> objections = new ArrayList<>();
    private @Nullable Joining joining;
    private @Nullable String lastProblem;
    private long sendAtMillis;
    private boolean isDescribing;

    Admission(
            NodeId self,
            Loop loop,
            AgreedLog log,
            Peers peers,
            Proposals proposals,
            Declarations declarations,
            Supplier<Profile> profile) {
        this.self = self;
        this.loop = loop;
        this.log = log;
        this.peers = peers;
        this.proposals = proposals;
        this.declarations = declarations;
        this.profile = profile;
    }

    /** Whether another cluster lists this node, or may. */
    boolean belongsElsewhere() {
        return !callers.isEmpty() || !formerPeers.isEmpty();
    }

    boolean recall(Roster roster) {
        if (roster.clusterId() == log.state().clusterId() || !roster.members().contains(self) || !isAlone())
            return false;
        formerPeers.addAll(roster.members());
        formerPeers.remove(self);
        return !formerPeers.isEmpty();
    }

    void objectToJoining(Supplier<@Nullable String> objection) {
        objections.add(objection);
    }

    void join(NodeId target, Consumer<Outcome> reply) {
        String problem = null;
        if (target.equals(self)) problem = "A node cannot join itself";
        else if (joining != null) problem = "This node is already joining " + joining.target;
        else if (!isAlone()) problem = "This node is already a member of a cluster";
        if (problem != null) {
            Outcome refusal = Outcome.refused(problem);
            loop.execute(() -> reply.accept(refusal));
            return;
        }
        joining = new Joining(target, reply, loop.nowMillis());
        sendAtMillis = 0;
        advance();
    }

    void received(NodeId from, boolean isSameCluster, Control message) {
        switch (message) {
            case Control.Hello hello -> greeted(from, hello.claimsYou() && !isSameCluster);
            case Control.Inquire _ -> peers.send(from, new Control.History(log.since(0)));
            case Control.History history -> consider(from, history.entries());
            case Control.Apply apply -> sponsor(from, apply.change());
            case Control.Decline decline
            when isJoining(from) -> finish(Outcome.refused(from + " declined: " + decline.reason()));
            default -> {}
        }
    }

    /** Does whatever can be done now. */
    void advance() {
        if (log.isSwitching()) return;
        ClusterState state = log.state();
        Member me = state.member(self);
        if (!isAlone()) {
            callers.clear();
            formerPeers.clear();
        }
        if (joining != null) review(joining, me != null);
        Set<NodeId> outsiders = new TreeSet<>(callers);
        outsiders.addAll(formerPeers);
        if (joining != null) outsiders.add(joining.target);
        peers.keepLinks(outsiders);
        if (me == null && state.membership().isDismissed(log.incarnation()) && log.revert()) return;
        if (me != null && state.membership().isRetired(log.incarnation())) {
            // The journal is a copy from before a readmission.
            log.renew(loop.random().nextLong());
            return;
        }
        if (me != null && me.incarnation() == log.incarnation()) describe(me);
        if (me != null && me.incarnation() != log.incarnation()) proposals.lost(me.incarnation());
        if (loop.nowMillis() < sendAtMillis) return;
        callers.forEach(caller -> send(caller, new Control.Inquire()));
        if (joining != null) {
            Change join = new Change.Join(self, log.incarnation(), profile.get(), state.ringVersion());
            send(joining.target, joining.clusterId == null ? new Control.Inquire() : new Control.Apply(join));
        } else if (me != null && me.incarnation() != log.incarnation()) {
            sendAtMillis = loop.nowMillis() + RESEND_MILLIS;
            peers.sendToMembers(new Control.Apply(new Change.Readmit(self, me.incarnation(), log.incarnation())));
        }
    }

    /** Keeps what the log says of this node true. */
    private void describe(Member me) {
        if (me.profile().equals(profile.get()) && !log.state().isDown(self)) return;
        if (isDescribing || !proposals.canReachQuorum()) return;
        isDescribing = true;
        proposals.submit(_ -> new Change.Describe(self, log.incarnation(), profile.get()), _ -> isDescribing = false);
    }

    private void review(Joining join, boolean isListed) {
        long waited = loop.nowMillis() - join.sinceMillis;
        if (isListed && Objects.equals(join.clusterId, log.state().clusterId())) {
            finish(Outcome.DONE);
        } else if (join.clusterId == null && waited > REACH_MILLIS) {
            finish(new Outcome(Outcome.Kind.UNAVAILABLE, "Node " + join.target + " is not reachable"));
        } else if (waited > DEADLINE_MILLIS) {
            finish(new Outcome(Outcome.Kind.UNKNOWN, join.target + " stopped answering. This node may yet join it"));
        }
    }

    private void greeted(NodeId from, boolean isCall) {
        if (isCall && isAlone()) {
            if (callers.isEmpty()) sendAtMillis = 0;
            callers.add(from);
        } else {
            callers.remove(from);
            formerPeers.remove(from);
        }
    }

    private void consider(NodeId from, List<Bytes> history) {
        if (log.isSwitching() || !isAlone() || !(callers.contains(from) || isJoining(from))) return;
        ClusterState theirs = Entries.fold(history);
        boolean isListed = theirs.member(self) != null;
        boolean isOwnCluster = theirs.clusterId() == log.state().clusterId();
        String problem = isOwnCluster ? null : obstacleTo(theirs, !isListed);
        if (problem != null) {
            refuse(from, problem);
            return;
        }
        if (joining != null && isJoining(from) && joining.clusterId == null) {
            joining.clusterId = theirs.clusterId();
            sendAtMillis = 0;
        }
        if (isListed && !isOwnCluster) {
            LOG.info("Taking this node's place in the cluster of {}", from);
            log.replaceWith(history);
            sendAtMillis = 0;
        }
    }

    private void refuse(NodeId from, String problem) {
        if (isJoining(from)) {
            finish(Outcome.refused("This node cannot join %s: %s".formatted(from, problem)));
            return;
        }
        if (!problem.equals(lastProblem)) {
            LOG.error(
                    "This node is a member of the cluster of {}, and will not serve until it can return: {}",
                    from,
                    problem);
        }
        lastProblem = problem;
        sendAtMillis = loop.nowMillis() + RECONSIDER_MILLIS;
    }

    private @Nullable String obstacleTo(ClusterState theirs, boolean isNewcomer) {
        int size = log.state().ring().size();
        if (size != theirs.ring().size())
            return "its ring_size is %d, but there it is %d"
                    .formatted(size, theirs.ring().size());
        String obstacle = declarations.lossOnMovingTo(theirs, isNewcomer);
        // A member that lost only its journal is not joining, and its data is the cluster's own.
        Member listed = theirs.member(self);
        if (obstacle != null || (joining == null && (listed == null || listed.isVoter()))) return obstacle;
        return objections.stream()
                .map(Supplier::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    private void sponsor(NodeId applicant, Change change) {
        if (change instanceof Change.Readmit readmit) proposals.lost(readmit.lost());
        // Two nodes that took each other in would both be stuck.
        if (joining != null || belongsElsewhere() || log.state().member(self) == null) {
            peers.send(applicant, new Control.Decline("it is itself joining or has left a cluster; join another node"));
        } else if (applicants.add(applicant)) {
            proposals.submit(_ -> change, outcome -> {
                applicants.remove(applicant);
                if (outcome.kind() == Outcome.Kind.UNAVAILABLE || outcome.kind() == Outcome.Kind.REFUSED)
                    peers.send(applicant, new Control.Decline(outcome.message()));
                // A sponsor that is not yet a voter cannot call on the newcomer, so it hands over the log unasked.
                if (outcome.isDone() && change instanceof Change.Join)
                    peers.send(applicant, new Control.History(log.since(0)));
            });
        }
    }

    private boolean isAlone() {
        return log.state().member(self) == null || log.state().members().size() == 1;
    }

    private boolean isJoining(NodeId target) {
        return joining != null && joining.target.equals(target);
    }

    private void send(NodeId to, Control message) {
        if (!peers.isLinked(to)) return;
        sendAtMillis = loop.nowMillis() + RESEND_MILLIS;
        peers.send(to, message);
    }

    private void finish(Outcome outcome) {
        Consumer<Outcome> reply = requireNonNull(joining).reply;
        joining = null;
        loop.execute(() -> reply.accept(outcome));
    }
}
