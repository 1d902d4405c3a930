package dev.rondel.client;

import dev.rondel.pb.MessageCode;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnOutcomeResp;
import dev.rondel.pb.TxnOutcomeResp.Cause;
import dev.rondel.pb.TxnOutcomeResp.Outcome;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnReadResp;
import dev.rondel.pb.TxnStatusReq;
import dev.rondel.pb.TxnWriteReq;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The steps that {@link RondelClient#transact} is made of. Times are microseconds since 1970. */
public final class Transactions {
    private final Session session;

    Transactions(Session session) {
        this.session = session;
    }

    /** A version 7 UUID, as the server requires. */
    public static UUID newId() {
        long high = System.currentTimeMillis() << 16
                | 0x7000
                | ThreadLocalRandom.current().nextInt(1 << 12);
        return new UUID(high, UUID.randomUUID().getLeastSignificantBits());
    }

    public Snapshot read(Moment moment, List<? extends Ref> refs) {
        return Futures.await(() -> readAsync(moment, refs));
    }

    public CompletableFuture<Snapshot> readAsync(Moment moment, List<? extends Ref> refs) {
        return readKeys(moment, refs.stream().map(Ref::key).toList());
    }

    /**
     * Commits if no key has changed since {@code condition}, and returns the commit's time. If the answer is lost it
     * finds out by the id. Throws {@link TransactionAbortedException}, or if the cluster stays out of reach, {@link
     * UnknownOutcomeException}.
     */
    public long write(UUID id, long condition, Consumer<Writes> writes) {
        return Futures.await(() -> writeAsync(id, condition, writes));
    }

    public CompletableFuture<Long> writeAsync(UUID id, long condition, Consumer<Writes> writes) {
        Writes gathered = new Writes();
        writes.accept(gathered);
        return commit(id, condition, gathered.ops());
    }

    /** What became of a transaction. One that is undecided, or was never sent, is aborted by the asking. */
    public TxnOutcomeResp status(UUID id) {
        return Futures.await(() -> statusAsync(id));
    }

    public CompletableFuture<TxnOutcomeResp> statusAsync(UUID id) {
        var request = TxnStatusReq.newBuilder()
                .setId(id.toString())
                .setTimeout(session.options().timeoutMillis())
                .build();
        return session.read(MessageCode.TXN_STATUS_REQ, request, TxnOutcomeResp.parser(), null);
    }

    <T> CompletableFuture<T> transact(Function<Transaction, ? extends CompletionStage<T>> body, Executor executor) {
        return session.retrying(
                () -> {
                    Transaction attempt = new Transaction(this);
                    return CompletableFuture.completedFuture(attempt)
                            .thenComposeAsync(body, executor)
                            .thenCompose(result -> attempt.commit().thenApply(committed -> result));
                },
                failure -> failure instanceof UnavailableException
                        || (failure instanceof TransactionAbortedException aborted
                                && aborted.reason() != Cause.COLLISION));
    }

    CompletableFuture<Snapshot> readKeys(Moment moment, List<Key> keys) {
        var request = TxnReadReq.newBuilder().setTimeout(session.options().timeoutMillis());
        for (Key key : keys) request.addKeys(Writes.message(key));
        if (moment.time() != null) request.setAt(moment.time());
        if (moment.dataset() != null) request.setDataset(moment.dataset());
        return session.read(MessageCode.TXN_READ_REQ, request.build(), TxnReadResp.parser(), first(keys))
                .thenApply(reply -> new Snapshot(
                        reply.getAt(),
                        IntStream.range(0, keys.size())
                                .mapToObj(i -> new Row(keys.get(i), reply.getRows(i)))
                                .toList()));
    }

    CompletableFuture<Long> commit(UUID id, long condition, Map<Key, TxnOp> ops) {
        List<Key> keys = List.copyOf(ops.keySet());
        var request = TxnWriteReq.newBuilder()
                .setId(id.toString())
                .setCondition(condition)
                .addAllOps(ops.values())
                .setTimeout(session.options().timeoutMillis())
                .build();
        return session.send(
                        MessageCode.TXN_WRITE_REQ,
                        request,
                        TxnOutcomeResp.parser(),
                        Request.Effect.IDEMPOTENT,
                        first(keys))
                .thenApply(Transactions::decided)
                .exceptionallyCompose(failure -> Futures.cause(failure) instanceof UnknownOutcomeException
                        ? settle(id)
                        : CompletableFuture.failedFuture(failure))
                .thenApply(outcome -> {
                    if (outcome.getOutcome() == Outcome.COMMITTED) return outcome.getTime();
                    throw new TransactionAbortedException(
                            outcome.getCause(),
                            outcome.hasOp() ? keys.get(outcome.getOp()).toString() : "a key");
                });
    }

    /** Any failure here leaves the outcome unknown, and so must not look like one that is safe to retry. */
    private CompletableFuture<TxnOutcomeResp> settle(UUID id) {
        return session.retrying(
                        () -> statusAsync(id).thenApply(Transactions::decided),
                        failure ->
                                failure instanceof UnavailableException || failure instanceof UnknownOutcomeException)
                .exceptionally(failure -> {
                    throw new UnknownOutcomeException(id, Futures.cause(failure));
                });
    }

    private static TxnOutcomeResp decided(TxnOutcomeResp reply) {
        if (reply.getOutcome() == Outcome.COMMITTED || reply.getOutcome() == Outcome.ABORTED) return reply;
        throw new UnknownOutcomeException("the outcome is " + reply.getOutcome(), null);
    }

    private static @Nullable Key first(List<Key> keys) {
        return keys.isEmpty() ? null : keys.getFirst();
    }
}
