package dev.rondel.client;

import static java.util.Objects.requireNonNull;

import dev.rondel.pb.DtOp;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnOp.Action;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One attempt at a transaction. Its reads come from one snapshot, and it commits only if they are all still true. */
public final class Transaction extends Writes {
    private final Transactions transactions;
    private final Map<Key, Row> read = new ConcurrentHashMap<>();
    private @Nullable CompletableFuture<Long> time;

    Transaction(Transactions transactions) {
        this.transactions = transactions;
    }

    /** The object, or what this transaction has since written in its place. */
    public Optional<Content> get(ObjectRef ref) {
        return Futures.await(() -> getAsync(ref));
    }

    public CompletableFuture<Optional<Content>> getAsync(ObjectRef ref) {
        TxnOp written = writeOf(ref.key);
        if (written == null) return rowOf(ref).thenApply(Row::content);
        return CompletableFuture.completedFuture(
                written.hasContent() ? Optional.of(new Content(written.getContent())) : Optional.empty());
    }

    /** A data type, which must be read before this transaction updates it. */
    public <V> V get(TypedRef<V, ?> ref) {
        return Futures.await(() -> getAsync(ref));
    }

    public <V> CompletableFuture<V> getAsync(TypedRef<V, ?> ref) {
        if (writeOf(ref.key) != null)
            throw new IllegalStateException("%s is already updated by this transaction; read it first".formatted(ref));
        return rowOf(ref).thenApply(row -> row.valueAs(ref));
    }

    /** Reads several keys in one request, as the snapshot has them. A later {@code get} of one sends nothing. */
    public List<Row> read(List<? extends Ref> refs) {
        return Futures.await(() -> readAsync(refs));
    }

    public CompletableFuture<List<Row>> readAsync(List<? extends Ref> refs) {
        refs.forEach(this::hold);
        List<Key> missing = refs.stream()
                .map(Ref::key)
                .distinct()
                .filter(key -> !read.containsKey(key))
                .toList();
        return fetch(missing)
                .thenApply(at -> refs.stream()
                        .map(ref -> requireNonNull(read.get(ref.key)))
                        .toList());
    }

    /** A transaction that only read is already serializable, at its snapshot's time. */
    CompletableFuture<Void> commit() {
        Map<Key, TxnOp> ops = ops();
        if (ops.values().stream().allMatch(op -> op.getAction() == Action.HOLD))
            return CompletableFuture.completedFuture(null);
        // A condition needs a time, which a transaction that read nothing has yet to learn.
        return fetch(read.isEmpty() ? List.of(ops.keySet().iterator().next()) : List.of())
                .thenCompose(at -> {
                    ops.replaceAll(this::inLightOfReads);
                    return Futures.discarding(transactions.commit(Transactions.newId(), at, ops));
                });
    }

    private TxnOp inLightOfReads(Key key, TxnOp op) {
        Row row = read.get(key);
        if (row == null) return op;
        // If another creates a key that was read as absent, the read was stale and is worth repeating.
        if (op.getAction() == Action.CREATE && !row.isLive())
            return op.toBuilder().setAction(Action.UPDATE).build();
        if (!Operations.removes(op.getDtOp())) return op;
        if (row.message().hasContext())
            return op.toBuilder().setContext(row.message().getContext()).build();
        DtOp left = Operations.forAbsentKey(op.getDtOp());
        return (left == null
                        ? op.toBuilder().clearDtOp().setAction(Action.HOLD)
                        : op.toBuilder().setDtOp(left))
                .build();
    }

    private CompletableFuture<Row> rowOf(Ref ref) {
        return readAsync(List.of(ref)).thenApply(rows -> rows.getFirst());
    }

    /** Gives the snapshot's time. The first read fixes it, and later ones wait to learn it. */
    private synchronized CompletableFuture<Long> fetch(List<Key> keys) {
        if (time == null) {
            time = fetch(Moment.NOW, keys);
            return time;
        }
        return keys.isEmpty() ? time : time.thenCompose(at -> fetch(Moment.at(at), keys));
    }

    private CompletableFuture<Long> fetch(Moment moment, List<Key> keys) {
        return transactions.readKeys(moment, keys).thenApply(snapshot -> {
            for (Row row : snapshot.rows()) read.put(row.key(), row);
            return snapshot.time();
        });
    }
}
