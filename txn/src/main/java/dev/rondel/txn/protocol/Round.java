package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.protocol.FailedException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Asks the keepers of some groups, one message to a node, until a quorum of each group has answered at one epoch.
 * Answers from different epochs are never counted together: when the epoch changes, it starts again.
 */
abstract class Round<R> {
    private static final long ANSWER_TIMEOUT_MILLIS = 3_000;
    private static final long PATIENCE_MILLIS = 20;

    /** For how long replicas that refuse, as they do while starting, are asked again. */
    private static final long GRACE_MILLIS = 500;

    /** The values that all of a node's rounds may hold while they wait for further answers. */
    private static final long MAX_HELD_BYTES = 96 << 20;

    /** Whom to ask at first. */
    enum Reach {
        ALL,
        /** Just enough nodes, and the rest only if one of those is late or fails. */
        QUORUM
    }

    final Parts parts;
    /** Those of the present attempt, including any that come after the round is done. */
    final Map<NodeId, R> answers = new LinkedHashMap<>();
    /** The state whose epoch the present attempt is at. */
    ClusterState state;

    private final List<Group> groups;
    private final Reach reach;
    private final long deadline;
    private final long graceUntil;
    private final Consumer<Failure> onFailure;
    private final List<NodeId> asked = new ArrayList<>();
    private final List<NodeId> failed = new ArrayList<>(0);
    private long heldBytes;
    private int attempt;
    private boolean isLate;
    private boolean isOver;

    Round(Parts parts, List<Group> groups, Reach reach, long deadline, Consumer<Failure> onFailure) {
        this.parts = parts;
        this.groups = groups;
        this.reach = reach;
        this.deadline = deadline;
        this.onFailure = onFailure;
        state = parts.state();
        graceUntil = parts.nowMillis() + GRACE_MILLIS;
    }

    abstract Ask<R> askOf(NodeId node);

    /** Called once, unless the round fails. */
    abstract void done();

    /** Throws a refusal if the request cannot be made at the present epoch. */
    void check() {}

    /** Given a quorum of answers, whether the others need not be waited for. */
    boolean isDecisive() {
        return true;
    }

    /** The size of the values in an answer. A round that gives any may fail as overload, so it must only read. */
    long bytesOf(R answer) {
        return 0;
    }

    /** Why the groups cannot be asked, or null if they can. */
    static @Nullable Failure unreachable(Parts parts, List<Group> groups) {
        ClusterState state = parts.state();
        for (Group group : groups) {
            if (group.isQuorum(state, parts::isReachable)) continue;
            List<NodeId> missing = group.keepers(state).stream()
                    .filter(node -> !parts.isReachable(node))
                    .toList();
            return Failure.of(
                    Failure.Reason.UNAVAILABLE,
                    "transactions need a majority of each key's replicas, and these are unreachable: " + missing);
        }
        return null;
    }

    final void start() {
        attempt++;
        state = parts.state();
        answers.clear();
        hold(0);
        asked.clear();
        failed.clear();
        isLate = false;
        Failure problem = unreachable(parts, groups);
        try {
            check();
        } catch (FailedException refusal) {
            problem = refusal.failure();
        }
        if (problem == null && parts.nowMillis() >= deadline) problem = Failure.of(Failure.Reason.TIMEOUT);
        if (problem != null) fail(problem);
        else if (groups.isEmpty()) advance();
        else if (reach == Reach.ALL) askAll();
        else askQuorum();
    }

    /** The items, each under an address or prefix, that the node keeps. */
    final <T> List<T> keptBy(NodeId node, List<T> items, Function<T, Bytes> address) {
        List<T> kept = new ArrayList<>(items.size());
        for (T item : items) {
            if (Group.of(address.apply(item)).isKeptBy(node, state)) kept.add(item);
        }
        return kept;
    }

    final boolean isQuorum(List<Group> some, Predicate<NodeId> nodes) {
        for (int i = 0; i < some.size(); i++) {
            if (!some.get(i).isQuorum(state, nodes)) return false;
        }
        return true;
    }

    final boolean isPending(NodeId node) {
        return !answers.containsKey(node) && !failed.contains(node);
    }

    /** Whether some answer is overdue. */
    final boolean isLate() {
        return isLate;
    }

    private void askQuorum() {
        for (Group group : groups) {
            if (group.isKeptBy(parts.site.self(), state)) ask(parts.site.self());
            for (NodeId node : group.keepers(state)) {
                if (parts.isReachable(node) && !group.isQuorum(state, asked::contains)) ask(node);
            }
        }
    }

    private void askAll() {
        for (Group group : groups) group.keepers(state).forEach(this::ask);
    }

    private void ask(NodeId node) {
        if (asked.contains(node)) return;
        asked.add(node);
        if (parts.isReachable(node))
            parts.ask(
                    node, askOf(node), Math.min(deadline, parts.nowMillis() + ANSWER_TIMEOUT_MILLIS), new Answer(node));
        else failed.add(node);
    }

    private void advance() {
        if (isOver || !isQuorum(groups, answers::containsKey)) return;
        if (answers.size() + failed.size() < asked.size() && !isDecisive()) return;
        isOver = true;
        hold(0);
        done();
    }

    private void refused(NodeId node, Failure failure) {
        failed.add(node);
        if (isOver) return;
        if (failure.reason() == Failure.Reason.REFUSED) {
            fail(failure);
        } else if (!state.equals(parts.state())) {
            start();
        } else {
            askAll();
            if (isQuorum(groups, each -> !failed.contains(each))) advance();
            else retryOrFail(failure);
        }
    }

    private void retryOrFail(Failure failure) {
        if (failure.reason() != Failure.Reason.TIMEOUT && parts.nowMillis() >= graceUntil) {
            fail(failure);
            return;
        }
        attempt++;
        parts.timers.after(0, this::start);
    }

    private void fail(Failure failure) {
        isOver = true;
        hold(0);
        onFailure.accept(failure);
    }

    private void hold(long bytes) {
        parts.heldByRounds += bytes - heldBytes;
        heldBytes = bytes;
    }

    private void holdOrShed(R answer) {
        long bytes = bytesOf(answer);
        if (bytes > 0 && parts.heldByRounds - heldBytes > MAX_HELD_BYTES) {
            attempt++;
            answers.clear();
            fail(Failure.of(Failure.Reason.OVERLOAD));
        } else hold(heldBytes + bytes);
    }

    private final class Answer implements Calls.Impatient<R> {
        private final NodeId node;
        private final int ofAttempt = attempt;

        Answer(NodeId node) {
            this.node = node;
        }

        @Override
        public void ok(R answer) {
            if (ofAttempt != attempt) return;
            answers.put(node, answer);
            advance();
            if (!isOver) holdOrShed(answer);
        }

        @Override
        public void failed(Failure failure) {
            if (ofAttempt == attempt) refused(node, failure);
        }

        @Override
        public long patienceMillis() {
            return PATIENCE_MILLIS;
        }

        @Override
        public void late() {
            if (ofAttempt != attempt || isOver) return;
            isLate = true;
            askAll();
            advance();
        }
    }
}
