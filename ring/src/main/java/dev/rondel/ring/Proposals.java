package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.paxos.Ballot;
import dev.rondel.ring.paxos.Proposer;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gets this node's changes into the log, one at a time.
 *
 * <p>A change is checked against the state that its entry would follow. If another entry takes that place, it is
 * checked again, so the loser of a race gets a refusal that names the cause.
 */
final class Proposals {
    private static final long WAIT_FOR_MEMBERS_MILLIS = 1000;
    private static final long DEADLINE_MILLIS = 10_000;
    private static final long RESEND_MILLIS = 200;
    private static final long SPREAD_MILLIS = 2000;
    private static final long ORPHAN_MILLIS = 1000;
    private static final int MAX_WAITING = 1000;

    private static final class Wish {
        final Function<ClusterState, Change> author;
        final Consumer<Outcome> reply;
        final long sinceMillis;
        // The entry for the present epoch, once made, and whether any acceptor has been asked to accept it.
        @Nullable
        Bytes entry;

        boolean needsAllMembers;
        boolean isOffered;
        int racesLost;

        Wish(Function<ClusterState, Change> author, Consumer<Outcome> reply, long sinceMillis) {
            this.author = author;
            this.reply = reply;
            this.sinceMillis = sinceMillis;
        }
    }

    private record Spreading(long epoch, long untilMillis, Consumer<Outcome> reply) {}

    private final NodeId self;
    private final Loop loop;
    private final AgreedLog log;
    private final Peers peers;
    private final Queue<Wish> wishes = new ArrayDeque<>();
    private final Queue<Spreading> spreading = new ArrayDeque<>();
    private final Set<Long> lostIncarnations = new HashSet<>();
    private ClusterState state;
    private @Nullable Proposer<NodeId> proposer;
    private long highestRound;
    private long askAtMillis;
    private long lastOrphanFreeMillis;

    Proposals(NodeId self, Loop loop, AgreedLog log, Peers peers) {
        this.self = self;
        this.loop = loop;
        this.log = log;
        this.peers = peers;
        this.state = log.state();
    }

    /** The author may be asked for its change more than once, each time for a later state. */
    void submit(Function<ClusterState, Change> author, Consumer<Outcome> reply) {
        if (wishes.size() == MAX_WAITING) {
            answer(reply, new Outcome(Outcome.Kind.UNAVAILABLE, "Too many metadata changes are waiting", "overload"));
            return;
        }
        wishes.add(new Wish(author, reply, loop.nowMillis()));
        advance();
    }

    /** Notes an incarnation that will never vote again. */
    void lost(long incarnation) {
        lostIncarnations.add(incarnation);
    }

    boolean canReachQuorum() {
        return isQuorum(peers::canVote);
    }

    void stateChanged() {
        boolean isSameCluster = log.state().sharesLogWith(state);
        if (isSameCluster && log.state().epoch() == state.epoch()) return;
        Wish wish = wishes.peek();
        if (!isSameCluster) {
            for (Wish each : wishes) answer(each.reply, failure(each, "This node has taken on another log"));
            wishes.clear();
        } else if (wish != null && wish.entry != null) {
            if (wish.entry.equals(log.since(state.epoch()).getFirst())) spread(wishes.remove(), state.epoch() + 1);
            wish.entry = null;
            wish.isOffered = false;
            wish.racesLost++;
        }
        state = log.state();
        proposer = null;
        highestRound = 0;
        askAtMillis = 0;
        lastOrphanFreeMillis = loop.nowMillis();
    }

    /** Does whatever can be done now. */
    void advance() {
        while (!wishes.isEmpty() && hasEnded(wishes.element())) {
            wishes.remove();
            proposer = null;
        }
        while (!spreading.isEmpty() && hasSpread(spreading.element())) {
            answer(spreading.remove().reply(), Outcome.DONE);
        }
        if (log.register().value() == null) lastOrphanFreeMillis = loop.nowMillis();
        if (loop.nowMillis() < askAtMillis || !isUpToDate() || !canReachQuorum()) return;
        if (proposer == null) proposer = newProposer();
        if (proposer != null) ask(proposer);
    }

    void voted(NodeId voter, Control.Vote vote) {
        Proposer<NodeId> current = proposer;
        if (current == null || vote.afterEpoch() != state.epoch() || log.length() != state.epoch()) return;
        Member member = state.member(voter);
        if (member == null || !peers.canVote(member)) return;
        switch (current.answered(voter, vote.register())) {
            case WAIT -> {}
            case SEND -> {
                Wish wish = wishes.peek();
                if (wish != null && current.value().equals(wish.entry)) wish.isOffered = true;
                ask(current);
            }
            case CHOSEN -> {
                peers.sendToMembers(new Control.Chosen(state.epoch(), List.of(current.value())));
                log.learn(state.epoch(), List.of(current.value()));
            }
            case OUTBID -> {
                highestRound = Math.max(highestRound, vote.register().promised().round());
                proposer = null;
                // The rival usually finishes first, which ends this wait. Slow disks need ever longer ones.
                askAtMillis = loop.nowMillis() + loop.random().nextLong(RESEND_MILLIS * Math.min(highestRound, 5));
            }
        }
    }

    /** Answers a wish that needs no entry or can wait no longer, and otherwise makes its entry when it can. */
    private boolean hasEnded(Wish wish) {
        if (wish.entry == null && isUpToDate() && canReachQuorum()) {
            try {
                Change change = wish.author.apply(state);
                ClusterState after = state.tryOut(change);
                if (after.equals(state)) {
                    spread(wish, state.epoch());
                    return true;
                }
                CatalogLimits.check(change, after.catalog(), log.since(0));
                after.catalog().checkBucketsAfter(state.catalog());
                after.membership().checkHandoverSince(state.membership());
                wish.entry = Entries.of(loop.random().nextLong(), change);
                wish.needsAllMembers = change instanceof Change.Commit;
            } catch (RefusedException e) {
                answer(wish.reply, e.outcome());
                return true;
            }
        }
        long waited = loop.nowMillis() - wish.sinceMillis;
        if (waited < (hasMembersFor(wish) ? DEADLINE_MILLIS : WAIT_FOR_MEMBERS_MILLIS)) return false;
        answer(wish.reply, failure(wish));
        return true;
    }

    private Outcome failure(Wish wish) {
        String cause = hasMembersFor(wish)
                ? "The members did not agree in time"
                : "%s must be reachable for this change, and these are not: %s"
                        .formatted(
                                wish.needsAllMembers
                                        ? "Every member that is not marked `down`"
                                        : "A majority of the members",
                                missingFor(wish));
        return failure(wish, cause);
    }

    private static Outcome failure(Wish wish, String cause) {
        return wish.isOffered
                ? new Outcome(Outcome.Kind.UNKNOWN, cause + ". The change may yet take effect")
                : new Outcome(Outcome.Kind.UNAVAILABLE, cause + ". Nothing was changed");
    }

    private @Nullable Proposer<NodeId> newProposer() {
        Wish wish = wishes.peek();
        Bytes wanted = wish != null && hasMembersFor(wish) ? wish.entry : null;
        // An accepted entry whose proposer went quiet is settled now, so that it surprises nobody later.
        if (wish == null && loop.nowMillis() - lastOrphanFreeMillis > ORPHAN_MILLIS)
            wanted = log.register().value();
        if (wanted == null) return null;
        // Those who have lost most often bid highest, so that nobody starves.
        highestRound = Math.max(highestRound, wish == null ? 0 : wish.racesLost) + 1;
        Ballot ballot = new Ballot(highestRound, loop.random().nextLong());
        return new Proposer<>(ballot, wanted, voters -> isQuorum(member -> voters.contains(member.node())));
    }

    private void ask(Proposer<NodeId> asking) {
        ClusterState asked = state;
        askAtMillis = loop.nowMillis() + RESEND_MILLIS;
        peers.sendToMembers(new Control.Ask(asking.request()));
        log.vote(
                asked.epoch(),
                asking.request(),
                vote -> loop.execute(() -> {
                    if (asked.equals(state)) voted(self, new Control.Vote(asked.epoch(), vote));
                }));
    }

    /**
     * A majority of the voters, or half of them if all the others are known to be lost for good, which lets a cluster
     * of two take back a wiped member. Such a half meets every majority. It also meets any other such half, as two
     * proposing voters cannot each have outlived the other.
     */
    private boolean isQuorum(Predicate<Member> agrees) {
        int lead = 0;
        boolean restAreLost = true;
        for (Member member : state.members()) {
            if (!member.isVoter()) continue;
            boolean isLost = lostIncarnations.contains(member.incarnation());
            boolean counts = !isLost && agrees.test(member);
            lead += counts ? 1 : -1;
            restAreLost &= counts || isLost;
        }
        return lead > 0 || (lead == 0 && restAreLost && state.isVoter(self, log.incarnation()));
    }

    boolean isUpToDate() {
        return peers.hasHeardAll() && !log.isSwitching() && log.length() == state.epoch() && !peers.isBehind();
    }

    private boolean hasMembersFor(Wish wish) {
        return canReachQuorum() && (!wish.needsAllMembers || missingFor(wish).isEmpty());
    }

    private List<NodeId> missingFor(Wish wish) {
        List<NodeId> needed = state.membership().neededForCommit();
        return state.members().stream()
                .filter(member -> !peers.canVote(member))
                .map(Member::node)
                .filter(node -> !wish.needsAllMembers || !canReachQuorum() || needed.contains(node))
                .toList();
    }

    private void spread(Wish wish, long epoch) {
        spreading.add(new Spreading(epoch, loop.nowMillis() + SPREAD_MILLIS, wish.reply));
    }

    /** The caller's next request may go to any node, so it waits until they all know of its change. */
    private boolean hasSpread(Spreading change) {
        return loop.nowMillis() >= change.untilMillis()
                || state.members().stream().allMatch(member -> peers.hasReachedIfThere(member.node(), change.epoch()));
    }

    private void answer(Consumer<Outcome> reply, Outcome outcome) {
        loop.execute(() -> reply.accept(outcome));
    }
}
