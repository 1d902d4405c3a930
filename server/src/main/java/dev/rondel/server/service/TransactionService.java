package dev.rondel.server.service;

import dev.rondel.config.BucketProps;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.stats.Stats.Access;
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
import dev.rondel.vnode.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Reads, writes and scans that name any number of transactional keys. */
public final class TransactionService {
    private static final int USUAL_PAGE_ROWS = 1_000;
    private static final long STATUS_TIMEOUT_MILLIS = 10_000;

    /** A version as clients see it. A live one has its object or, in a type with a datatype, its data. */
    public record Shown(
            Key key,
            long time,
            @Nullable Content object,
            @Nullable Value data) {}

    /** What a read or scan found. Each page of a scan but the last has a continuation. */
    public record Rows(long at, List<Shown> rows, @Nullable Bytes continuation) {}

    private final Transactions transactions;
    private final Calls calls;
    private final PropertyService properties;
    private final ObjectService objects;

    TransactionService(Transactions transactions, Calls calls, PropertyService properties, ObjectService objects) {
        this.transactions = transactions;
        this.calls = calls;
        this.properties = properties;
        this.objects = objects;
    }

    public static Moment moment(@Nullable Long time, @Nullable String dataset) {
        if (time != null && dataset != null) throw RequestException.invalid("name a time or a dataset, not both");
        if (dataset != null) return new Moment.Named(dataset);
        return time == null ? Moment.NOW : new Moment.At(time);
    }

    public static TxnId id(String text) {
        try {
            return TxnId.parse(text);
        } catch (IllegalArgumentException mistake) {
            throw RequestException.invalid(String.valueOf(mistake.getMessage()));
        }
    }

    public static int pageRows(@Nullable Long asked) {
        return asked == null ? USUAL_PAGE_ROWS : (int) Math.min(asked, Scan.MAX_PAGE_ROWS);
    }

    /** The kind of operation that the key takes, or null if it takes whole values. */
    public @Nullable Kind kindOf(Key key) {
        BucketProps props = properties.forTransaction(key);
        return props.dataType() == null ? null : Kinds.of(props);
    }

    public CompletableFuture<Rows> read(List<Key> keys, Options options) {
        long timeout = timeout(keys, options);
        return calls.<Reading>counted(
                        Access.GET, Kind.OBJECT, reply -> transactions.read(options.at, keys, timeout, reply))
                .thenApply(reading -> new Rows(reading.at(), shown(reading.rows()), null));
    }

    public CompletableFuture<Receipt> write(Write sent, Options options) {
        // No client may name the time that stands for no condition.
        if (Objects.equals(sent.condition(), Write.UNCONDITIONAL))
            throw RequestException.invalid("the condition is too far ahead; give the time of a read");
        long timeout = timeout(sent.ops().stream().map(Op::key).toList(), options);
        Write write = new Write(
                sent.id(),
                sent.condition(),
                sent.ops().stream().map(this::toStore).toList());
        return calls.counted(Access.PUT, Kind.OBJECT, reply -> transactions.write(write, timeout, reply));
    }

    public CompletableFuture<Outcome> status(TxnId id, Options options) {
        properties.checkReady();
        long timeout = options.timeoutMillis > 0 ? options.timeoutMillis : STATUS_TIMEOUT_MILLIS;
        return Calls.uncounted(reply -> transactions.status(id, timeout, reply));
    }

    public CompletableFuture<Rows> scan(Scan scan, Options options) {
        long timeout = options.timeout(properties.forBucket(scan.bucket()));
        return Calls.<ScanPage>uncounted(reply -> transactions.scan(scan, timeout, reply))
                .thenApply(page -> new Rows(page.until(), shown(page.rows()), page.continuation()));
    }

    /** Checks the names, and gives the longest timeout of their buckets. */
    private long timeout(List<Key> keys, Options options) {
        long longest = 0;
        for (Key key : keys) longest = Math.max(longest, options.timeout(properties.forTransaction(key)));
        return longest;
    }

    private Op toStore(Op op) {
        if (op.value() == null) return op;
        return new Op(op.action(), op.key(), objects.toStore(op.value()), op.operation(), op.context());
    }

    private List<Shown> shown(List<Row> rows) {
        List<Shown> shown = new ArrayList<>(rows.size());
        for (Row row : rows) {
            Kind kind = row.value() == null ? null : kindOf(row.key());
            if (kind == null) shown.add(new Shown(row.key(), row.time(), row.value(), null));
            else {
                Page page = VersionedKeys.page(row, kind, Selection.ALL);
                shown.add(new Shown(row.key(), row.time(), null, new Value(calls, row.key(), kind, true, page)));
            }
        }
        return shown;
    }
}
