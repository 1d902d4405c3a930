package dev.rondel.lab.history;

import dev.rondel.txn.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** All that clients asked and were told, in the order in which it happened. Any thread may add to it. */
public final class History {
    /** The accounts of a ledger open at zero, and money moves only among them. */
    static final int ACCOUNTS_PER_LEDGER = 4;

    /**
     * An answered read of accounts in one ledger. It began and ended at these {@link History#tick}s.
     *
     * @param at the snapshot's time
     */
    record Read(long began, long ended, long at, Map<String, Account> accounts) {}

    /** A write that appends its number to some of the keys that were read for it, and holds the others. */
    record Write(int number, Read basis, Set<String> appended) {}

    /** An outcome, from the write itself, a resend or a status request. */
    record Told(Write write, long when, Outcome outcome) {}

    final List<Read> reads = new ArrayList<>();
    final List<Write> writes = new ArrayList<>();
    final List<Told> outcomes = new ArrayList<>();
    private long ticks;
    private int commits;

    synchronized long tick() {
        return ++ticks;
    }

    synchronized Read read(long began, long at, Map<String, Account> accounts) {
        Read read = new Read(began, tick(), at, accounts);
        reads.add(read);
        return read;
    }

    synchronized Write write(Read basis, Set<String> appended) {
        Write write = new Write(writes.size(), basis, appended);
        writes.add(write);
        return write;
    }

    synchronized void told(Write write, Outcome outcome) {
        if (outcome instanceof Outcome.Committed) commits++;
        if (outcome instanceof Outcome.Committed || outcome instanceof Outcome.Aborted)
            outcomes.add(new Told(write, tick(), outcome));
    }

    /** How often a client was told of a commit. */
    public synchronized int commits() {
        return commits;
    }

    /** Empty if the history keeps the promises of transactions. It should end with a read of every ledger. */
    public synchronized List<Anomaly> check() {
        return new Checker(this).run();
    }

    @Override
    public synchronized String toString() {
        long committed = outcomes.stream()
                .filter(told -> told.outcome instanceof Outcome.Committed)
                .map(told -> told.write.number)
                .distinct()
                .count();
        return "%d reads and %d writes, of which %d committed".formatted(reads.size(), writes.size(), committed);
    }
}
