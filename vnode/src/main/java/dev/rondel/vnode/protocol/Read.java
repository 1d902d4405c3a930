package dev.rondel.vnode.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Merge;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.Remains;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a read quorum of copies of one value. It asks no more replicas than it needs, and another whenever one is
 * slow or fails. If this node is a primary it reads its own copy first, and the others need only say "the same".
 */
final class Read {
    private static final long HEDGE_MILLIS = 50;

    /** One replica's copy. Replicas that agree share one {@link Copy}. */
    record Answer(NodeId node, boolean isPrimary, Copy copy) {}

    private final Parts parts;
    private final Site site;
    private final ValueId id;
    private final ReadOptions options;
    private final CausalContext atLeast;
    private final long deadline;
    private final ReadRepair repair;
    private final Reply<List<Answer>> reply;
    private final long ringVersion;
    private final Preference nodes;
    private final Trust trust;
    private final Deque<NodeId> unasked;
    private final List<Answer> answers = new ArrayList<>();
    private @Nullable Copy local;
    private int awaited;
    private int overdue;
    private int failed;
    private int unreachable;
    private boolean done;

    Read(
            Parts parts,
            ReadRepair repair,
            ValueId id,
            ReadOptions options,
            CausalContext atLeast,
            long deadline,
            Reply<List<Answer>> reply) {
        this.parts = parts;
        this.site = parts.site();
        this.repair = repair;
        this.id = id;
        this.options = options;
        this.atLeast = atLeast;
        this.deadline = deadline;
        this.reply = reply;
        ringVersion = site.ringVersion();
        nodes = Preference.reachable(site, id, options.nVal(), options.sloppy());
        trust = new Trust(site, id, options);
        unasked = new ArrayDeque<>(nodes.size());
    }

    void start() {
        Failure impossible = impossible();
        if (impossible != null) {
            reply.failed(impossible);
            return;
        }
        // Starting at a random primary spreads the load, and lets reads repair each replica in time.
        List<NodeId> primaries = nodes.primaries();
        int first = primaries.isEmpty() ? 0 : site.loop().random().nextInt(primaries.size());
        for (int i = 0; i < primaries.size(); i++) unasked.add(primaries.get((first + i) % primaries.size()));
        boolean isPrimary = unasked.remove(site.self());
        unasked.addAll(nodes.standIns());
        if (isPrimary) ask(site.self());
        else advance();
    }

    private @Nullable Failure impossible() {
        int pr = nodes.cap(options.pr());
        if (nodes.primaries().size() < pr)
            return Failure.of(
                    Failure.Reason.PR_UNSATISFIED, pr, nodes.primaries().size());
        if (nodes.size() < r()) return Failure.of(Failure.Reason.INSUFFICIENT_VNODES, r(), nodes.size());
        if (nodes.size() >= options.nodeConfirms()) return null;
        return Failure.of(Failure.Reason.INSUFFICIENT_NODES, options.nodeConfirms(), nodes.size());
    }

    /** A sloppy quorum is no more than the nodes that can be reached. */
    private int r() {
        return Math.max(
                1, options.sloppy() ? Math.min(options.r(), nodes.size() - unreachable) : nodes.cap(options.r()));
    }

    private void advance() {
        if (done) return;
        if (site.ringVersion() != ringVersion || (local != null && site.fence().isBehind())) {
            // The nodes asked may have handed the value on, or this node's copy may have been deleted and reaped.
            startAgain(atLeast);
            return;
        }
        int lacking = Math.max(
                Math.max(r() - counted(false), nodes.cap(options.pr()) - counted(true)),
                options.nodeConfirms() - answers.size());
        if (lacking <= 0 && !includesWhatWasAskedFor()) lacking = 1;
        boolean wantsMore = trust.wantsMore(unasked.size() + awaited - overdue, overdue);
        if (lacking <= 0 && (wantsMore || isAbsenceInDoubt())) lacking = 1;
        if (lacking <= 0) finish(null);
        else if (site.loop().nowMillis() >= deadline) finish(Failure.of(Failure.Reason.TIMEOUT));
        else if ((givesUpEarly() && !wantsMore) || (unasked.isEmpty() && awaited == 0)) fallShort();
        else while (awaited - overdue < lacking && !unasked.isEmpty()) ask(unasked.pop());
    }

    private void startAgain(CausalContext including) {
        done = true;
        new Read(parts, repair, id, options, including, deadline, reply).start();
    }

    /** Updates that no member has were deleted and reaped, and every answer is as new as those. */
    private void fallShort() {
        if (includesWhatWasAskedFor() || !site.fence().hasReaped() || !Remains.areEverReaped(id) || !site.isSettled()) {
            finish(shortfall());
            return;
        }
        done = true;
        new Census(parts, id, deadline, answer -> false, (all, failure) -> {
                    CausalContext reaped = atLeast.minus(unionOf(all));
                    boolean isComplete = site.ringVersion() == ringVersion
                            && all.size() == site.cluster().state().members().size();
                    if (isComplete && !reaped.isEmpty()) startAgain(atLeast.minus(reaped));
                    else finish(shortfall());
                })
                .start();
    }

    private int counted(boolean primariesOnly) {
        int count = 0;
        for (Answer answer : answers) {
            if ((answer.isPrimary || !primariesOnly) && (options.notfoundOk() || isPresent(answer))) count++;
        }
        return count;
    }

    /** A stand-in knows only what was written while it stood in, so it cannot outvote a primary that is merely slow. */
    private boolean isAbsenceInDoubt() {
        if (nodes.standIns().isEmpty() || (awaited == 0 && unasked.isEmpty())) return false;
        return answers.stream().noneMatch(Read::isPresent) && answers.stream().anyMatch(answer -> !answer.isPrimary);
    }

    private boolean givesUpEarly() {
        return options.basicQuorum() && atLeast.isEmpty() && failed + answers.size() - counted(false) > nodes.n() / 2;
    }

    private boolean includesWhatWasAskedFor() {
        return atLeast.isEmpty() || unionOf(answers).covers(atLeast);
    }

    /** Null if the answers, though too few, agree that the key holds nothing. */
    private @Nullable Failure shortfall() {
        if (!includesWhatWasAskedFor()) {
            return Failure.of(
                    Failure.Reason.UNAVAILABLE, "no reachable replica has all the updates in the at_least context");
        }
        int pr = nodes.cap(options.pr());
        long primaries = answers.stream().filter(Answer::isPrimary).count();
        boolean enoughAnswered = givesUpEarly() ? failed == 0 : answers.size() >= r() && primaries >= pr;
        if (enoughAnswered && answers.stream().allMatch(answer -> Siblings.holdsNothing(answer.copy))) return null;
        if (counted(false) < r()) return Failure.of(Failure.Reason.R_UNSATISFIED, r(), counted(false));
        if (counted(true) < pr) return Failure.of(Failure.Reason.PR_UNSATISFIED, pr, counted(true));
        return Failure.of(Failure.Reason.INSUFFICIENT_NODES, options.nodeConfirms(), answers.size());
    }

    private void finish(@Nullable Failure failure) {
        done = true;
        repair.consider(id, answers);
        Failure objection = failure == null ? trust.objection() : failure;
        if (objection == null) reply.ok(answers);
        else reply.failed(objection);
    }

    static CausalContext unionOf(List<Answer> answers) {
        CausalContext union = CausalContext.EMPTY;
        for (Answer answer : answers) union = union.union(answer.copy.context());
        return union;
    }

    /** The join of the answers, which must all have their rows. */
    static DotKernel join(List<Answer> answers) {
        DotKernel joined = answers.get(0).copy.open();
        for (Answer answer : answers.subList(1, answers.size())) {
            if (answer.copy.addsTo(joined.summary())) joined = Merge.of(joined, answer.copy.open());
        }
        return joined;
    }

    private static boolean isPresent(Answer answer) {
        return !answer.copy.context().isEmpty();
    }

    private void ask(NodeId node) {
        awaited++;
        Copy known = local;
        long knownHash = known == null ? Request.Probe.UNKNOWN : known.summary().hash();
        parts.calls()
                .call(
                        node,
                        id.partition(),
                        new Request.Probe(id.key(), knownHash, false, options.maxBytes()),
                        deadline,
                        new Calls.Impatient<>() {
                            private boolean isOverdue;

                            @Override
                            public long patienceMillis() {
                                return HEDGE_MILLIS;
                            }

                            @Override
                            public void late() {
                                isOverdue = true;
                                overdue++;
                                advance();
                            }

                            @Override
                            public void ok(Optional<Copy> differing) {
                                if (done) return;
                                Copy copy = differing.orElseGet(() -> requireNonNull(known));
                                if (node.equals(site.self())) local = copy;
                                answers.add(new Answer(node, nodes.primaries().contains(node), copy));
                                trust.add(answers.getLast());
                                settle();
                            }

                            @Override
                            public void failed(Failure failure) {
                                if (failure.reason() == Failure.Reason.TOO_LARGE && !done) {
                                    done = true;
                                    reply.failed(failure);
                                }
                                failed++;
                                if (!site.cluster().isReachable(node)) unreachable++;
                                settle();
                            }

                            private void settle() {
                                awaited--;
                                if (isOverdue) overdue--;
                                advance();
                            }
                        });
    }
}
