package dev.rondel.lab.txn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.lab.sim.SimTransactions;
import dev.rondel.ring.Member;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Reading;
import dev.rondel.txn.Receipt;
import dev.rondel.txn.Row;
import dev.rondel.txn.Scan;
import dev.rondel.txn.ScanPage;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** A simulated cluster whose nodes run transactions, with the transactional type {@code txn}. */
final class TxnCluster {
    static final long TIMEOUT_MILLIS = 10_000;
    static final BucketId BUCKET = BucketId.of("txn", "b");

    final SimCluster sim;
    private final SimTransactions layers;

    /** The type's further properties are names and values in turn. */
    TxnCluster(long seed, int size, Object... props) {
        this(new SimCluster(seed), size, props);
    }

    TxnCluster(SimCluster empty, int size, Object... props) {
        layers = new SimTransactions(empty);
        sim = empty.form(size);
        sim.createType(
                "txn",
                Stream.concat(Stream.of("transactional", true), Stream.of(props))
                        .toArray());
        // The first horizon enters the log, so that no change of epoch disturbs a scripted history.
        sim.runFor(2_500);
    }

    static Key key(String name) {
        return SimCluster.key("txn", name);
    }

    static Content text(String value) {
        return new Content(Bytes.utf8(value), null, null, null, List.of(), List.of(), List.of(), false, 0);
    }

    static Op update(String key, Object value) {
        return Op.update(key(key), text(value.toString()));
    }

    static Op creation(String key, Object value) {
        return Op.create(key(key), text(value.toString()));
    }

    /** The row's text, or {@code -} if it has no value. */
    static String textOf(Row row) {
        return row.value() == null ? "-" : row.value().value().toUtf8();
    }

    static long timeOf(Pending<Receipt> write) {
        assertThat(write.get().outcome()).isInstanceOf(Outcome.Committed.class);
        return ((Outcome.Committed) write.get().outcome()).time();
    }

    static Outcome.Cause causeOf(Pending<Receipt> write) {
        assertThat(write.get().outcome()).isInstanceOf(Outcome.Aborted.class);
        return ((Outcome.Aborted) write.get().outcome()).cause();
    }

    SimNode node(int number) {
        return sim.node(number);
    }

    Transactions layer(SimNode node) {
        return layers.layer(node);
    }

    <T> Pending<T> call(SimNode node, BiConsumer<Transactions, Reply<T>> call) {
        return layers.call(node, call);
    }

    TxnId newId() {
        return TxnId.random(node(0).loop().wallMicros(), sim.simulation().random());
    }

    Pending<Receipt> write(SimNode node, Write write) {
        return call(node, (layer, reply) -> layer.write(write, TIMEOUT_MILLIS, reply));
    }

    Pending<Receipt> write(SimNode node, long condition, Op... ops) {
        return write(node, new Write(null, condition, List.of(ops)));
    }

    /** Commits the ops unconditionally, and gives the time. */
    long put(SimNode node, Op... ops) {
        return timeOf(write(node, Write.UNCONDITIONAL, ops));
    }

    Pending<Reading> read(SimNode node, Moment at, List<Key> keys) {
        return call(node, (layer, reply) -> layer.read(at, keys, TIMEOUT_MILLIS, reply));
    }

    Pending<Reading> read(SimNode node, Moment at, String... keys) {
        return read(node, at, Stream.of(keys).map(TxnCluster::key).toList());
    }

    List<String> values(SimNode node, Moment at, String... keys) {
        return read(node, at, keys).get().rows().stream()
                .map(TxnCluster::textOf)
                .toList();
    }

    List<String> values(SimNode node, String... keys) {
        return values(node, Moment.NOW, keys);
    }

    Pending<Outcome> status(SimNode node, TxnId id) {
        return call(node, (layer, reply) -> layer.status(id, TIMEOUT_MILLIS, reply));
    }

    Pending<ScanPage> page(SimNode node, Scan scan) {
        return call(node, (layer, reply) -> layer.scan(scan, TIMEOUT_MILLIS, reply));
    }

    /** The rows of all the pages. */
    List<Row> scan(SimNode node, Scan first) {
        List<Row> rows = new ArrayList<>();
        Scan scan = first;
        while (true) {
            ScanPage page = page(node, scan).get();
            assertThat(page.rows()).hasSizeLessThanOrEqualTo(first.maxResults());
            rows.addAll(page.rows());
            if (page.continuation() == null) return rows;
            scan = scan.continuedFrom(page.continuation());
        }
    }

    static List<Bytes> versionsOn(SimNode node) {
        return keysOn(node, "tv");
    }

    static List<Bytes> locksOn(SimNode node) {
        return keysOn(node, "tl");
    }

    static List<Bytes> registersOn(SimNode node) {
        return keysOn(node, "tr");
    }

    private static List<Bytes> keysOn(SimNode node, String table) {
        return node.disk().rows(Bytes.utf8(table)).stream().map(RawRow::key).toList();
    }

    /** Waits until every member is in the one cluster and has copied back whatever it lost. */
    void awaitWhole() {
        sim.poll(
                "leavers have left",
                () -> sim.members().stream()
                        .flatMap(node -> node.cluster().state().members().stream())
                        .noneMatch(member -> member.status() == Member.Status.EXITING));
        sim.awaitAgreement();
        sim.runFor(100);
        sim.poll(
                "every member may vote",
                () -> sim.members().stream()
                        .noneMatch(node -> keysOn(node, "tm").isEmpty()));
    }

    void awaitNoLocks() {
        sim.poll(
                "no key is locked",
                () -> sim.members().stream().allMatch(node -> locksOn(node).isEmpty()));
    }
}
