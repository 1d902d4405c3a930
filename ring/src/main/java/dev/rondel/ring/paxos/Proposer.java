package dev.rondel.ring.paxos;

import dev.rondel.crdt.codec.Bytes;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * One ballot's attempt to decide a register. Its owner sends {@link #request} to the acceptors, as often as it
 * likes, and feeds it their answers in any order.
 *
 * @param <A> names an acceptor
 */
public final class Proposer<A> {
    public enum Step {
        WAIT,
        /** A quorum has promised, and {@link #request} has changed. */
        SEND,
        /** The register holds {@link #value} for ever. It may be another proposer's. */
        CHOSEN,
        /** An acceptor has promised a higher ballot; try again above it. */
        OUTBID
    }

    private final Ballot ballot;
    private final Predicate<Set<A>> isQuorum;
    private final Set<A> agreed = new HashSet<>();
    private Bytes value;
    private Ballot valueAcceptedAt = Ballot.NONE;
    private boolean isPromised;

    /** Any two sets that pass {@code isQuorum}, for any proposers of this register, must share an acceptor. */
    public Proposer(Ballot ballot, Bytes wanted, Predicate<Set<A>> isQuorum) {
        this.ballot = ballot;
        this.value = wanted;
        this.isQuorum = isQuorum;
    }

    public Request request() {
        return new Request(ballot, isPromised ? value : null);
    }

    public Bytes value() {
        return value;
    }

    public Step answered(A acceptor, Register answer) {
        if (answer.promised().isAbove(ballot)) return Step.OUTBID;
        if (isPromised) {
            if (answer.accepted().equals(ballot)) agreed.add(acceptor);
            return isQuorum.test(agreed) ? Step.CHOSEN : Step.WAIT;
        }
        if (!answer.promised().equals(ballot)) return Step.WAIT;
        // The latest accepted value may have been chosen, so it displaces ours.
        if (answer.value() != null && answer.accepted().isAbove(valueAcceptedAt)) {
            value = answer.value();
            valueAcceptedAt = answer.accepted();
        }
        agreed.add(acceptor);
        if (!isQuorum.test(agreed)) return Step.WAIT;
        isPromised = true;
        agreed.clear();
        return Step.SEND;
    }
}
