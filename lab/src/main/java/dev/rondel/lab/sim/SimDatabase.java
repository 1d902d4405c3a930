package dev.rondel.lab.sim;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.history.Database;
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
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** One transactional bucket of a simulated cluster, as the history checker's clients see it. */
public final class SimDatabase implements Database {
    private static final long TIMEOUT_MILLIS = 2_000;

    /** Makes a call on some node, and tells of its failure if there is one. */
    public interface Caller {
        <T> void call(BiConsumer<Transactions, Reply<T>> call, Consumer<T> onResult, Runnable onFailure);
    }

    private final BucketId bucket;
    private final RandomGenerator random;
    private final Caller caller;

    public SimDatabase(BucketId bucket, RandomGenerator random, Caller caller) {
        this.bucket = bucket;
        this.random = random;
        this.caller = caller;
    }

    @Override
    public void read(List<String> keys, Consumer<Optional<Snapshot>> answer) {
        caller.<Snapshot>call(
                (layer, reply) -> read(layer, Moment.NOW, keys, reply),
                snapshot -> answer.accept(Optional.of(snapshot)),
                () -> answer.accept(Optional.empty()));
    }

    /** Reads the keys by name or, now and then, by a scan of their range in small pages. */
    void read(Transactions layer, Moment at, List<String> keys, Reply<Snapshot> reply) {
        if (random.nextInt(5) > 0) {
            Consumer<Reading> done = reading -> reply.ok(snapshot(reading.at(), keys, reading.rows()));
            layer.read(at, keys.stream().map(this::key).toList(), TIMEOUT_MILLIS, Reply.of(done, reply::failed));
            return;
        }
        Bytes start = Bytes.utf8(Collections.min(keys));
        Bytes end = Bytes.utf8(Collections.max(keys));
        scan(
                layer,
                new Scan(bucket, start, end, Scan.Window.LATEST, 0, at, 0, 1, 3, null),
                keys,
                new ArrayList<>(),
                reply);
    }

    private static void scan(Transactions layer, Scan scan, List<String> keys, List<Row> rows, Reply<Snapshot> reply) {
        Consumer<ScanPage> next = page -> {
            rows.addAll(page.rows());
            if (page.continuation() == null) reply.ok(snapshot(page.until(), keys, rows));
            else scan(layer, scan.continuedFrom(page.continuation()), keys, rows, reply);
        };
        layer.scan(scan, TIMEOUT_MILLIS, Reply.of(next, reply::failed));
    }

    private static Snapshot snapshot(long at, List<String> keys, List<Row> rows) {
        Map<String, String> values = new HashMap<>();
        for (Row row : rows) {
            if (row.value() != null)
                values.put(row.key().name().toUtf8(), row.value().value().toUtf8());
        }
        return new Snapshot(
                at, keys.stream().map(key -> values.getOrDefault(key, "")).toList());
    }

    @Override
    public void write(Change change, Consumer<Outcome> answer) {
        List<Op> ops = new ArrayList<>();
        change.updates().forEach((key, value) -> ops.add(Op.update(key(key), SimClient.content(value, List.of(), 0))));
        change.holds().forEach(key -> ops.add(Op.hold(key(key))));
        Write write = new Write(change.id(), change.condition(), ops);
        caller.<Receipt>call(
                (layer, reply) -> layer.write(write, TIMEOUT_MILLIS, reply),
                receipt -> answer.accept(receipt.outcome()),
                () -> answer.accept(new Outcome.Unknown()));
    }

    @Override
    public void status(TxnId id, Consumer<Outcome> answer) {
        caller.call(
                (layer, reply) -> layer.status(id, TIMEOUT_MILLIS, reply),
                answer,
                () -> answer.accept(new Outcome.Unknown()));
    }

    private Key key(String name) {
        return new Key(bucket, Bytes.utf8(name));
    }
}
