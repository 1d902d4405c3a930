package dev.rondel.server.service;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.rondel.config.BucketProps;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.Loop;
import dev.rondel.server.service.RequestException.Category;
import dev.rondel.server.stats.Stats.Access;
import dev.rondel.txn.EmbeddedValue;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Reading;
import dev.rondel.txn.Receipt;
import dev.rondel.txn.Row;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.protocol.FailedException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Riak's calls on a key of a transactional type, each as a transaction of that one key. */
final class VersionedKeys {

    private final Loop loop;
    private final Transactions transactions;
    private final Calls calls;

    VersionedKeys(Loop loop, Transactions transactions, Calls calls) {
        this.loop = loop;
        this.transactions = transactions;
        this.calls = calls;
    }

    CompletableFuture<Siblings> get(Key key, BucketProps props, Options options) {
        return read(key, Kind.OBJECT, options.at, options.timeout(props))
                .thenApply(reading -> siblings(reading, props));
    }

    /** Gives the version that it wrote. */
    CompletableFuture<Siblings> put(
            Key key,
            Content content,
            @Nullable Bytes vclock,
            Conditions conditions,
            BucketProps props,
            Options options) {
        long timeout = options.timeout(props);
        CompletableFuture<Long> committed;
        if (vclock == null && conditions.isEmpty()) committed = commit(Op.update(key, content), Kind.OBJECT, timeout);
        else if (vclock == null && conditions.equals(Conditions.ABSENT))
            committed = commit(Op.create(key, content), Kind.OBJECT, timeout);
        else committed = commitIf(Op.update(key, content), vclock, conditions, props, deadline(timeout));
        return committed.thenApply(time -> Siblings.ofVersion(time, content.modifiedAt(time), time));
    }

    /** Gives false if there was nothing to delete. */
    CompletableFuture<Boolean> delete(
            Key key, @Nullable Bytes vclock, Conditions conditions, BucketProps props, Options options) {
        return commitIf(Op.delete(key), vclock, conditions, props, deadline(options.timeout(props)))
                .thenApply(time -> time != 0);
    }

    CompletableFuture<Page> fetch(Key key, Kind kind, Selection selection, Moment at, long timeout) {
        return read(key, kind, at, timeout)
                .thenApply(reading -> page(reading.rows().getFirst(), kind, selection));
    }

    /** Commits an op whatever the key holds, and gives the time. */
    CompletableFuture<Long> commit(Op op, Kind kind, long timeout) {
        return write(op, kind, Write.UNCONDITIONAL, timeout).thenApply(VersionedKeys::timeOf);
    }

    static Page page(Row row, Kind kind, Selection selection) {
        try {
            return EmbeddedValue.read(row.value(), kind, selection);
        } catch (FailedException refusal) {
            throw Errors.of(refusal.failure());
        }
    }

    /**
     * Judges the conditions on a read, and commits only if the key is still as read; else it judges again. Gives the
     * time, or 0 for the deletion of nothing.
     */
    private CompletableFuture<Long> commitIf(
            Op op, @Nullable Bytes vclock, Conditions conditions, BucketProps props, long deadline) {
        if (deadline <= now()) return CompletableFuture.failedFuture(Errors.of(Failure.of(Failure.Reason.TIMEOUT)));
        return read(op.key(), Kind.OBJECT, Moment.NOW, deadline - now()).thenCompose(reading -> {
            Siblings current = siblings(reading, props);
            conditions.check(current);
            // Riak's term for a write to a consistent type from a stale copy.
            if (vclock != null && !vclock.equals(current.vclock()) && !vclock.equals(contextOf(reading, props)))
                throw new RequestException(
                        Category.CONDITION_UNMET, "failed", "the vclock is not that of the newest version");
            if (op.action() == Op.Action.DELETE && !current.isLive()) return completedFuture(0L);
            return write(op, Kind.OBJECT, reading.at(), deadline - now())
                    .thenCompose(outcome ->
                            outcome instanceof Outcome.Aborted aborted && aborted.cause() == Outcome.Cause.STALE
                                    ? commitIf(op, vclock, conditions, props, deadline)
                                    : completedFuture(timeOf(outcome)));
        });
    }

    /** A client that read a data type holds its context, and not its vclock. */
    private static @Nullable Bytes contextOf(Reading reading, BucketProps props) {
        if (props.dataType() == null) return null;
        return page(reading.rows().getFirst(), Kinds.of(props), Selection.NOTHING)
                .context();
    }

    private CompletableFuture<Reading> read(Key key, Kind kind, Moment at, long timeout) {
        return calls.counted(Access.GET, kind, reply -> transactions.read(at, List.of(key), timeout, reply));
    }

    /** With no id, so that the layer itself tries again after a conflict. */
    private CompletableFuture<Outcome> write(Op op, Kind kind, long condition, long timeout) {
        Write write = new Write(null, condition, List.of(op));
        return calls.<Receipt>counted(Access.PUT, kind, reply -> transactions.write(write, timeout, reply))
                .thenApply(Receipt::outcome);
    }

    private static long timeOf(Outcome outcome) {
        return switch (outcome) {
            case Outcome.Committed(long time) -> time;
            case Outcome.Aborted aborted
            when aborted.cause() == Outcome.Cause.COLLISION -> throw Conditions.matchFound();
            case Outcome.Aborted _ ->
                throw new RequestException(
                        Category.UNAVAILABLE, "too few of the key's replicas answered; nothing was written");
            case Outcome.Unknown _, Outcome.Expired _ -> throw Errors.of(Failure.of(Failure.Reason.TIMEOUT));
        };
    }

    private static Siblings siblings(Reading reading, BucketProps props) {
        Row row = reading.rows().getFirst();
        boolean isData = row.value() != null && props.dataType() != null;
        Content content = isData ? ObjectService.standIn(Kinds.of(props)).modifiedAt(row.time()) : row.value();
        return Siblings.ofVersion(row.time(), content, reading.at());
    }

    private long deadline(long timeout) {
        return now() + timeout;
    }

    private long now() {
        return loop.nowMillis();
    }
}
