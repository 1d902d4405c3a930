package dev.rondel.vnode.protocol;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.local.Authors;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.Values;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The values whose next dots this node has put in drafts for another, and has yet to be sent back. Updates of such a
 * value wait: they would need another actor, and so make its context grow.
 */
final class Loans {
    interface Waiter {
        /** Is told whether it waited for a draft that never came back, in which case its own asker may be gone too. */
        void goOn(boolean hasLapsed);
    }

    private static final class Loan {
        final Actor actor;
        final CausalContext dots;
        final long dueMillis;
        Deque<Waiter> waiting = new ArrayDeque<>();
        boolean isRepaid;
        boolean isWhole;

        Loan(Actor actor, CausalContext dots, long dueMillis) {
            this.actor = actor;
            this.dots = dots;
            this.dueMillis = dueMillis;
        }
    }

    private final Site site;
    private final Authors authors;
    private final Map<Bytes, Loan> loans = new LinkedHashMap<>();

    Loans(Site site, Values values) {
        this.site = site;
        authors = values.authors();
    }

    /** Runs the update now or, if the value's dots are on loan, in its turn. */
    void whenFree(Bytes key, Waiter update) {
        Loan loan = loans.isEmpty() ? null : loans.get(key);
        if (loan == null) update.goOn(false);
        else loan.waiting.add(update);
    }

    void lend(Bytes key, Actor actor, CausalContext dots, long patienceMillis) {
        authors.lend(actor);
        site.fence().loanBegins(key);
        loans.put(key, new Loan(actor, dots, site.loop().nowMillis() + patienceMillis));
    }

    /** Whether the dot is on loan from here, and so cannot have been deleted and reaped meanwhile. */
    boolean vouchesFor(Bytes key, Dot dot) {
        Loan loan = loans.get(key);
        return loan != null && loan.dots.contains(dot);
    }

    /** Called before the working copy is stored, so that its record can name the actor which it has all dots of. */
    void applied(LocalValue value) {
        Loan loan = loans.get(value.id().key());
        if (loan == null) return;
        CausalContext held = value.kernel().context();
        loan.isRepaid = held.covers(loan.dots);
        loan.isWhole = held.covers(loan.dots.withoutGaps());
        if (loan.isWhole) value.writeAs(loan.actor);
    }

    /** Called once the copy last {@linkplain #applied shown} is stored. */
    void stored(Bytes key) {
        Loan loan = loans.get(key);
        if (loan == null || !loan.isRepaid) return;
        if (loan.isWhole) authors.giveBack(loan.actor);
        end(key, false);
    }

    /** Gives up on drafts that have not come back. They still may, so their actor writes no more. */
    void tick() {
        long now = site.loop().nowMillis();
        List<Bytes> overdue = loans.entrySet().stream()
                .filter(loan -> now >= loan.getValue().dueMillis)
                .map(Map.Entry::getKey)
                .toList();
        for (Bytes key : overdue) end(key, true);
    }

    private void end(Bytes key, boolean hasLapsed) {
        Loan ended = loans.remove(key);
        if (ended == null) return;
        site.fence().loanEnds(key);
        while (!ended.waiting.isEmpty()) {
            ended.waiting.remove().goOn(hasLapsed);
            Loan next = loans.get(key);
            if (next == null) continue;
            next.waiting = ended.waiting;
            return;
        }
    }
}
