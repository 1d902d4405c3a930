package dev.rondel.txn.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.paxos.Ballot;
import dev.rondel.ring.paxos.Proposer;
import dev.rondel.ring.paxos.Register;
import dev.rondel.ring.paxos.Request;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Reply;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Gets a transaction's register decided: for the wanted value, unless another may have been chosen. It fails as
 * {@code REFUSED} if the register may have been forgotten.
 */
final class Decide {
    private static final int MAX_BACKOFF_TICKS = 10;

    private final Parts parts;
    private final TxnId id;
    private final Group acceptors;
    private final Decision wanted;
    private final long deadline;
    private final Reply<Decision> reply;
    /** The state under which the answers being counted were given. */
    private ClusterState countedAt;

    private int rivals;

    Decide(Parts parts, TxnId id, Decision wanted, long deadline, Reply<Decision> reply) {
        this.parts = parts;
        this.id = id;
        this.wanted = wanted;
        this.deadline = deadline;
        this.reply = reply;
        countedAt = parts.state();
        acceptors = Group.ofRegister(id, countedAt);
    }

    /** The ballot for a writer's own promise, which every later proposer outranks. */
    static Ballot firstBallot(Parts parts) {
        return new Ballot(1, parts.random().nextLong());
    }

    /** Aborts the transaction unless it is decided otherwise, and tells the acceptors the decision. */
    static void settle(Parts parts, TxnId id, Decision abort, long deadline, Reply<Decision> reply) {
        Consumer<Decision> announce = decision -> {
            for (NodeId node : Group.ofRegister(id, parts.state()).keepers(parts.state())) {
                parts.announce(node, new Ask.Ending(id, decision, List.of()));
            }
            reply.ok(decision);
        };
        new Decide(parts, id, abort, deadline, Reply.of(announce, reply::failed)).bidAbove(1);
    }

    /** Goes on from the promises that a prepare gathered under a state. */
    void resume(Ballot ballot, Map<NodeId, Register> promises, ClusterState state) {
        count(proposer(ballot), promises, state);
    }

    void bidAbove(long round) {
        send(proposer(new Ballot(round + 1, parts.random().nextLong())));
    }

    private Proposer<NodeId> proposer(Ballot ballot) {
        return new Proposer<>(ballot, wanted.toBytes(), agreed -> acceptors.isQuorum(countedAt, agreed::contains));
    }

    private void send(Proposer<NodeId> proposer) {
        Request request = proposer.request();
        new Round<Register>(parts, List.of(acceptors), Round.Reach.ALL, deadline, reply::failed) {
            @Override
            void check() {
                if (id.timeMicros() < parts.retention().horizon().forgotten()) throw Checks.expired(id);
            }

            @Override
            Ask<Register> askOf(NodeId node) {
                return new Ask.Propose(state.epoch(), id, request);
            }

            @Override
            void done() {
                count(proposer, answers, state);
            }
        }.start();
    }

    /** The answers come from a quorum, so either they carry the phase or one of them shows a rival. */
    private void count(Proposer<NodeId> proposer, Map<NodeId, Register> answers, ClusterState state) {
        countedAt = state;
        long highest = 0;
        for (Register register : answers.values()) {
            if (Registers.isDecided(register)) {
                reply.ok(Decision.of(requireNonNull(register.value())));
                return;
            }
            highest = Math.max(highest, register.promised().round());
        }
        for (Map.Entry<NodeId, Register> answer : answers.entrySet()) {
            Proposer.Step step = proposer.answered(answer.getKey(), answer.getValue());
            if (step == Proposer.Step.SEND) send(proposer);
            else if (step == Proposer.Step.CHOSEN) reply.ok(Decision.of(proposer.value()));
            else continue;
            return;
        }
        long rivalRound = highest;
        rivals++;
        long backoff = parts.random().nextLong(Timers.TICK_MILLIS * Math.min(rivals, MAX_BACKOFF_TICKS));
        parts.timers.after(backoff, () -> bidAbove(rivalRound));
    }
}
