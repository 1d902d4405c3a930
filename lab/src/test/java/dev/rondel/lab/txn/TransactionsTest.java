package dev.rondel.lab.txn;

import static dev.rondel.lab.txn.TxnCluster.causeOf;
import static dev.rondel.lab.txn.TxnCluster.creation;
import static dev.rondel.lab.txn.TxnCluster.key;
import static dev.rondel.lab.txn.TxnCluster.locksOn;
import static dev.rondel.lab.txn.TxnCluster.text;
import static dev.rondel.lab.txn.TxnCluster.timeOf;
import static dev.rondel.lab.txn.TxnCluster.update;
import static dev.rondel.lab.txn.TxnCluster.versionsOn;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.Element;
import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.txn.EmbeddedValue;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Receipt;
import dev.rondel.txn.Row;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** What reads, writes and status mean, on a healthy cluster. */
class TransactionsTest {
    private static final long MINUTE_MICROS = 60_000_000;

    private final TxnCluster cluster = new TxnCluster(1, 3, "history", "1h");
    private final SimCluster sim = cluster.sim;
    private final SimNode a = cluster.node(0);
    private final SimNode b = cluster.node(1);

    @Test
    void everyVersionCanBeReadAtItsTime() {
        long first = cluster.put(a, update("x", 1), update("y", 1));
        long second = cluster.put(b, update("x", 2), Op.delete(key("y")));
        assertThat(cluster.values(a, new Moment.At(first - 1), "x", "y")).containsExactly("-", "-");
        assertThat(cluster.values(a, new Moment.At(second - 1), "x", "y")).containsExactly("1", "1");
        List<Row> rows = cluster.read(a, Moment.NOW, "y", "x", "z").get().rows();
        assertThat(rows).extracting(TxnCluster::textOf).containsExactly("-", "2", "-");
        assertThat(rows).extracting(Row::time).containsExactly(second, second, 0L);
        assertThat(requireNonNull(rows.get(1).value()).modifiedMicros()).isEqualTo(second);
    }

    @Test
    void aStaleOrCollidingOpAbortsThemAll() {
        long first = cluster.put(a, update("x", 1));
        assertThat(cluster.write(b, first - 1, update("y", 2), update("x", 2))
                        .get()
                        .outcome())
                .isEqualTo(new Outcome.Aborted(Outcome.Cause.STALE, 1, first));
        assertThat(cluster.write(b, first, update("y", 2), creation("x", 2))
                        .get()
                        .outcome())
                .isEqualTo(new Outcome.Aborted(Outcome.Cause.COLLISION, 1, first));
        assertThat(cluster.values(a, "x", "y")).containsExactly("1", "-");
    }

    @Test
    void aWriteThatWaitsBehindItsRivalIsRefusedUnsentAndStaysAborted() {
        long at = cluster.put(a, update("x", 1), update("y", 1));
        sim.runFor(100);
        Pending<Receipt> winner = cluster.write(a, at, update("x", 2));
        sim.await("the winner's lock", () -> !TxnCluster.locksOn(b).isEmpty());

        Receipt loser = cluster.write(b, at, update("y", 3), update("x", 3)).get();

        assertThat(loser.outcome()).isEqualTo(new Outcome.Aborted(Outcome.Cause.STALE, 1, TxnCluster.timeOf(winner)));
        assertThat(TxnCluster.registersOn(b)).hasSize(2);
        assertThat(cluster.status(a, loser.id()).get()).isInstanceOf(Outcome.Aborted.class);
        assertThat(cluster.values(a, "x", "y")).containsExactly("2", "1");
    }

    @Test
    void laterCommitsLandAboveARead() {
        long ahead = a.loop().wallMicros() + MINUTE_MICROS;
        cluster.read(a, new Moment.At(ahead), "x").get();
        a.crash();
        assertThat(cluster.put(cluster.node(2), update("x", 1))).isGreaterThan(ahead);
    }

    @Test
    void holdsPreventWriteSkewAndShareAKey() {
        long at = cluster.put(a, update("x", "on"), update("y", "on"));
        List<Pending<Receipt>> rivals = List.of(
                cluster.write(a, at, Op.hold(key("x")), update("y", "off")),
                cluster.write(b, at, Op.hold(key("y")), update("x", "off")));
        rivals.forEach(Pending::get);
        assertThat(cluster.values(a, "x", "y")).containsExactlyInAnyOrder("on", "off");

        IntStream.range(0, 6)
                .mapToObj(i -> cluster.write(
                        cluster.node(i % 3),
                        new Write(cluster.newId(), at, List.of(Op.hold(key("z")), update("k" + i, i)))))
                .toList()
                .forEach(TxnCluster::timeOf);
    }

    @Test
    void writesOfDifferentKeysNeverConflict() {
        IntStream.range(0, 200)
                .mapToObj(i -> cluster.write(
                        cluster.node(i % 3),
                        new Write(cluster.newId(), 0L, List.of(update("x" + i, i), update("y" + i, i)))))
                .toList()
                .forEach(TxnCluster::timeOf);
    }

    @Test
    void anIdIsBoundToItsRequestAndItsOutcome() {
        TxnId id = cluster.newId();
        Write write = new Write(id, Write.UNCONDITIONAL, List.of(update("x", 1)));
        long time = timeOf(cluster.write(a, write));
        cluster.put(a, update("x", 2));
        assertThat(timeOf(cluster.write(b, write))).isEqualTo(time);
        assertThat(cluster.status(b, id).get()).isEqualTo(new Outcome.Committed(time));
        assertRefused(
                cluster.write(b, new Write(id, Write.UNCONDITIONAL, List.of(update("x", 3)))), "different request");

        TxnId settled = cluster.newId();
        assertThat(cluster.status(a, settled).get()).isInstanceOf(Outcome.Aborted.class);
        assertThat(causeOf(cluster.write(b, new Write(settled, Write.UNCONDITIONAL, List.of(update("x", 4))))))
                .isEqualTo(Outcome.Cause.ABANDONED);
        assertThat(cluster.values(a, "x")).containsExactly("2");
    }

    @Test
    void aTransactionSpansTypesWithDifferentReplicas() {
        sim.join();
        sim.awaitAgreement();
        sim.createType("single", "consistent", true, "n_val", 1);
        Key single = SimCluster.key("single", "x");
        long time = cluster.put(a, update("x", 1), Op.update(single, text("2")));
        assertThat(cluster.read(b, Moment.NOW, List.of(key("x"), single)).get().rows())
                .extracting(Row::time)
                .containsExactly(time, time);
    }

    @Test
    void concurrentIncrementsAllCount() {
        sim.createType("counters", "transactional", true, "datatype", "counter");
        Key counter = SimCluster.key("counters", "n");
        IntStream.range(0, 30)
                .mapToObj(i -> cluster.write(
                        cluster.node(i % 3), Write.UNCONDITIONAL, Op.update(counter, new Operation.Increment(2), null)))
                .toList()
                .forEach(TxnCluster::timeOf);
        assertThat(fetch(counter, Kind.COUNTER).elements().get(0).number()).isEqualTo(60);
    }

    @Test
    void aSetChangesWithTheOtherKeysOrNotAtAll() {
        sim.createType("sets", "transactional", true, "datatype", "set");
        Key set = SimCluster.key("sets", "s");
        cluster.put(a, change(set, "p", true, null), update("x", 1));
        Bytes context = fetch(set, Kind.SET).context();
        cluster.put(a, change(set, "q", true, null));
        cluster.put(a, change(set, "q", false, context));
        assertThat(cluster.write(a, Write.UNCONDITIONAL, change(set, "r", false, null), update("x", 2))
                        .failure()
                        .reason())
                .isEqualTo(Failure.Reason.NOT_PRESENT);

        Write removal = new Write(cluster.newId(), Write.UNCONDITIONAL, List.of(change(set, "p", false, null)));
        assertThat(timeOf(cluster.write(a, removal))).isEqualTo(timeOf(cluster.write(b, removal)));
        assertThat(fetch(set, Kind.SET).elements())
                .extracting(Element::field)
                .containsExactly(Field.member(Bytes.utf8("q")));
        assertThat(cluster.values(a, "x")).containsExactly("1");
    }

    @Test
    void badRequestsAreRefusedByNameAndWriteNothing() {
        sim.createType("plain");
        long now = a.loop().wallMicros();
        RandomGenerator random = sim.simulation().random();
        Op good = update("x", 1);
        assertRefused(cluster.write(a, now, good, Op.hold(key("x"))), "repeated key");
        assertRefused(cluster.write(a, now, good, Op.hold(SimCluster.key("plain", "x"))), "not transactional");
        assertRefused(
                cluster.write(
                        a,
                        now,
                        IntStream.rangeClosed(0, Transactions.MAX_KEYS)
                                .mapToObj(i -> update("k" + i, i))
                                .toArray(Op[]::new)),
                "too many keys");
        assertRefused(
                cluster.write(a, now, good, update("y", "v".repeat(Transactions.MAX_WRITE_BYTES))), "too many bytes");
        assertRefused(cluster.write(a, now), "no keys");
        assertRefused(cluster.write(a, now, Op.update(key("x"), new Operation.Increment(1), null)), "takes a value");
        assertRefused(cluster.write(a, new Write(null, null, List.of(good))), "condition is missing");
        assertRefused(cluster.write(a, now + 6 * MINUTE_MICROS, good), "too far ahead");
        assertRefused(
                cluster.write(a, new Write(TxnId.random(now + 6 * MINUTE_MICROS, random), now, List.of(good))),
                "too far ahead");
        assertRefused(
                cluster.write(a, new Write(TxnId.random(now - 61 * MINUTE_MICROS, random), now, List.of(good))),
                "too old");
        assertRefused(cluster.read(a, new Moment.At(now + 6 * MINUTE_MICROS), "x"), "too far ahead");
        assertRefused(cluster.read(a, new Moment.At(now - 61 * MINUTE_MICROS), "x"), "too old");
        assertRefused(cluster.read(a, new Moment.Named("none"), "x"), "no dataset");
        assertThat(cluster.write(a, now, Op.hold(SimCluster.key("none", "x")))
                        .failure()
                        .reason())
                .isEqualTo(Failure.Reason.UNKNOWN_TYPE);

        assertThat(sim.nodes())
                .allMatch(node -> versionsOn(node).isEmpty() && locksOn(node).isEmpty());
        assertThat(cluster.put(a, good)).isLessThan(now + MINUTE_MICROS);
    }

    @Test
    void aMinorityRefusesAtOnce() {
        sim.isolate(a);
        sim.awaitLinks();
        assertThat(cluster.read(a, Moment.NOW, "x").failure().reason()).isEqualTo(Failure.Reason.UNAVAILABLE);
        assertThat(cluster.write(a, 0, update("x", 1)).failure().message()).contains("majority");
        assertThat(locksOn(a)).isEmpty();
    }

    private Page fetch(Key key, Kind kind) {
        return EmbeddedValue.read(
                cluster.read(b, Moment.NOW, List.of(key)).get().rows().get(0).value(), kind, Selection.ALL);
    }

    private static Op change(Key set, String member, boolean add, @Nullable Bytes context) {
        return Op.update(
                set, new Operation.Members(List.of(new Operation.MemberChange(Bytes.utf8(member), add))), context);
    }

    static void assertRefused(Pending<?> request, String cause) {
        assertThat(request.failure().reason()).isEqualTo(Failure.Reason.REFUSED);
        assertThat(request.failure().message()).contains(cause);
    }
}
