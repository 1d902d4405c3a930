package dev.rondel.lab.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.history.Anomaly.Kind;
import dev.rondel.lab.history.History.Read;
import dev.rondel.lab.history.History.Write;
import dev.rondel.txn.Outcome;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** An account is written as its key, its balance and its writers. Writes are numbered from 0. */
class CheckerTest {
    private final History history = new History();

    @Test
    void aSerialHistoryPassesWithItsUnknownAndAbortedWrites() {
        commit(write(read(1, "a", "b"), "a", "b"), 2);
        write(read(2, "a -5 0", "c"), "a", "c");
        write(read(2, "b 5 0"), "b");
        abort(write(read(2, "a -5 0"), "a"));
        read(9, "a -7 0 1", "b 5 0", "c 2 1", "d");
        assertThat(history.check()).isEmpty();
    }

    @Test
    void aReadMayMissAWriteThatIsAcknowledgedMeanwhile() {
        Write write = write(read(1, "a"), "a");
        long began = history.tick();
        commit(write, 5);
        history.read(began, 3, Map.of("a", Account.EMPTY));
        read(5, "a 0 0");
        assertThat(history.check()).isEmpty();
    }

    @Test
    void writeSkewIsACycle() {
        Read both = read(1, "a", "b");
        commit(write(both, "a"), 2);
        commit(write(both, "b"), 3);
        read(4, "a 0 0", "b 0 1");
        assertFlags(Kind.CYCLE);
    }

    @Test
    void readersThatDisagreeOnTheOrderOfTwoWritesAreACycle() {
        write(read(1, "a"), "a");
        write(read(1, "b"), "b");
        long began = history.tick();
        read(2, "a 0 0", "b");
        history.read(began, 2, Map.of("a", Account.EMPTY, "b", Account.parse("0 1")));
        assertFlags(Kind.CYCLE);
    }

    @Test
    void writesInOppositeOrdersOnTwoKeysAreACycle() {
        Read both = read(1, "a", "b");
        write(both, "a", "b");
        write(both, "a", "b");
        read(2, "a 0 0 1", "b 0 1 0");
        assertFlags(Kind.CYCLE);
    }

    @Test
    void halfATransferIsACycleAndAWrongTotal() {
        write(read(1, "a", "b"), "a", "b");
        read(2, "a -5 0", "b", "c", "d");
        assertFlags(Kind.CYCLE, Kind.WRONG_TOTAL);
    }

    @Test
    void aLostUpdateForksItsKey() {
        Read first = read(1, "a");
        write(first, "a");
        write(first, "a");
        read(2, "a 0 0");
        read(3, "a 0 1");
        assertFlags(Kind.FORK, Kind.STALE_READ);
    }

    @Test
    void aLostCommitIsAStaleRead() {
        commit(write(read(1, "a"), "a"), 5);
        read(3, "a");
        assertFlags(Kind.STALE_READ);
    }

    @Test
    void aWriteThatWasSeenMayNotVanish() {
        write(read(1, "a"), "a");
        read(2, "a 0 0");
        read(1, "a");
        assertFlags(Kind.STALE_READ);
    }

    @Test
    void anAbortedWriteMayNotBeSeen() {
        abort(write(read(1, "a"), "a"));
        read(2, "a 0 0");
        assertFlags(Kind.ABORTED_READ);
    }

    @Test
    void aCommitMayNotLandBelowARead() {
        commit(write(read(10, "a"), "a"), 9);
        assertFlags(Kind.WRONG_SNAPSHOT);
    }

    @Test
    void anIdHasOneOutcome() {
        Write write = write(read(1, "a"), "a");
        commit(write, 2);
        abort(write);
        assertFlags(Kind.TWO_OUTCOMES);
    }

    @Test
    void aWriteMayNotApplyTwice() {
        write(read(1, "a"), "a");
        read(2, "a 0 0 0");
        assertFlags(Kind.GARBAGE);
    }

    private Read read(long at, String... accounts) {
        Map<String, Account> parsed = new TreeMap<>();
        for (String account : accounts)
            parsed.put(
                    account.substring(0, 1), Account.parse(account.substring(1).strip()));
        return history.read(history.tick(), at, parsed);
    }

    private Write write(Read basis, String... keys) {
        return history.write(basis, Set.of(keys));
    }

    private void commit(Write write, long time) {
        history.told(write, new Outcome.Committed(time));
    }

    private void abort(Write write) {
        history.told(write, new Outcome.Aborted(Outcome.Cause.CONFLICT, 0, 0));
    }

    private void assertFlags(Kind... kinds) {
        assertThat(history.check()).extracting(Anomaly::kind).containsOnly(kinds);
    }
}
