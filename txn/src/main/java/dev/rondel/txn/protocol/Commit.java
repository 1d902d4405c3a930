package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.paxos.Ballot;
import dev.rondel.ring.paxos.Register;
import dev.rondel.ring.paxos.Request;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * One send of a transaction. Round one prepares its keys and gathers the register's promises; round two has the
 * register accept the verdict. It fails only when the outcome is unknown.
 */
final class Commit extends Round<Vote> {
    /**
     * What is to be committed.
     *
     * @param request as in {@link Decision}
     * @param after the commit lands above this time
     */
    record Plan(Claimant claimant, long request, List<Step> steps, List<Group> groups, long after) {}

    private final Plan plan;
    private final TxnId id;
    private final Group acceptors;
    private final Ballot ballot;
    private final long deadline;
    private final Reply<Decision> reply;

    private Commit(Parts parts, Plan plan, long deadline, Reply<Decision> reply, Consumer<Failure> onFailure) {
        super(parts, groupsOf(plan, parts.state()), Reach.ALL, deadline, onFailure);
        this.plan = plan;
        this.deadline = deadline;
        this.reply = reply;
        id = plan.claimant.id();
        acceptors = Group.ofRegister(id, state);
        ballot = Decide.firstBallot(parts);
    }

    static void run(Parts parts, Plan plan, long deadline, Reply<Decision> reply) {
        Consumer<Failure> giveUp = failure -> {
            TxnId id = plan.claimant.id();
            Decision abort = Decision.abort(Outcome.Cause.UNAVAILABLE, plan.request);
            new Decide(parts, id, abort, deadline, announcing(parts, plan, node -> false, reply)).bidAbove(1);
        };
        new Commit(parts, plan, deadline, reply, giveUp).start();
    }

    /** The keys' groups and the register's. */
    static List<Group> groupsOf(Plan plan, ClusterState state) {
        List<Group> groups = new ArrayList<>(plan.groups);
        groups.add(Group.ofRegister(plan.claimant.id(), state));
        return groups;
    }

    @Override
    void check() {
        if (id.timeMicros() < parts.retention().horizon().closed()) throw Checks.expired(id);
    }

    @Override
    Ask<Vote> askOf(NodeId node) {
        Request promise = acceptors.isKeptBy(node, state) ? new Request(ballot, null) : null;
        return new Ask.Prepare(state.epoch(), plan.claimant, keptBy(node, plan.steps, Step::address), promise);
    }

    /** After one refusal the rest are not waited for long, as the older transaction may be waiting for this one. */
    @Override
    boolean isDecisive() {
        return isQuorum(plan.groups, this::hasGranted)
                || !isQuorum(plan.groups, node -> hasGranted(node) || isPending(node))
                || isLate();
    }

    @Override
    void done() {
        Map<NodeId, Register> promises = new LinkedHashMap<>();
        answers.forEach((node, vote) -> {
            if (acceptors.isKeptBy(node, state)) promises.put(node, vote.register());
        });
        new Decide(parts, id, verdict(), deadline, announcing(parts, plan, this::hasGranted, reply))
                .resume(ballot, promises, state);
    }

    private Decision verdict() {
        Map<Bytes, Vote.Head> newest = newestHeads();
        boolean isLocked = isQuorum(plan.groups, this::hasGranted);
        for (int op = 0; op < plan.steps.size(); op++) {
            Step step = plan.steps.get(op);
            Vote.Head head = newest.getOrDefault(step.address(), Vote.Head.NONE);
            // Any replica's version is a commit, but only a locked quorum is sure to show the newest.
            if (head.time() > step.since()) return abort(Outcome.Cause.STALE, op, head.time());
            if (isLocked && step.action() == Op.Action.CREATE && head.isLive())
                return abort(Outcome.Cause.COLLISION, op, head.time());
        }
        if (!isLocked) return abort(Outcome.Cause.CONFLICT, 0, 0);
        long floor = plan.after;
        for (Vote vote : answers.values()) floor = Math.max(floor, vote.floor());
        return new Decision(new Outcome.Committed(floor + 1), plan.request, plan.claimant.effects());
    }

    private Map<Bytes, Vote.Head> newestHeads() {
        Map<Bytes, Vote.Head> newest = new HashMap<>();
        answers.forEach((node, vote) -> {
            Iterator<Vote.Head> heads = vote.heads().iterator();
            for (Step step : keptBy(node, plan.steps, Step::address)) {
                newest.merge(step.address(), heads.next(), (one, other) -> one.time() > other.time() ? one : other);
            }
        });
        return newest;
    }

    private Decision abort(Outcome.Cause cause, int op, long time) {
        return new Decision(new Outcome.Aborted(cause, op, time), plan.request, 0);
    }

    private boolean hasGranted(NodeId node) {
        Vote vote = answers.get(node);
        return vote != null && vote.isGranted();
    }

    /** Tells the keepers of the decision before the client, whose next request may then follow it down the same links. */
    private static Reply<Decision> announcing(
            Parts parts, Plan plan, Predicate<NodeId> hasLocks, Reply<Decision> reply) {
        Consumer<Decision> announce = decision -> {
            ClusterState state = parts.state();
            Set<NodeId> nodes = new LinkedHashSet<>();
            for (Group group : groupsOf(plan, state)) nodes.addAll(group.keepers(state));
            for (NodeId node : nodes) {
                List<Step> missed = hasLocks.test(node) || !decision.commits(plan.claimant.effects())
                        ? List.of()
                        : plan.steps.stream()
                                .filter(step -> Group.of(step.address()).isKeptBy(node, state))
                                .toList();
                parts.announce(node, new Ask.Ending(plan.claimant.id(), decision, missed));
            }
            reply.ok(decision);
        };
        return Reply.of(announce, reply::failed);
    }
}
