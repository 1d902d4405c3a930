package dev.rondel.client;

import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtQueryResp;
import dev.rondel.pb.DtValue;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/**
 * A data type whose value reads as a {@code V}. Updates return a context that includes them.
 *
 * @param <R> the class of the reference itself
 */
public abstract class TypedRef<V, R> extends Ref {
    final DataTypeRef data;
    private final DataType kind;

    TypedRef(DataTypeRef data, DataType kind) {
        super(data.session, data.key);
        this.data = data;
        this.kind = kind;
    }

    /** A reference whose reads include all that the context covers, and whose removes take only that. */
    public abstract R after(Context context);

    abstract V decode(DtValue value);

    /** The whole value, which is empty or zero if the key is absent. */
    public final V get() {
        return Futures.await(this::getAsync);
    }

    public final CompletableFuture<V> getAsync() {
        return fetchAsync().thenApply(Fetched::value);
    }

    /** The whole value, with its context. */
    public final Fetched<V> fetch() {
        return Futures.await(this::fetchAsync);
    }

    public final CompletableFuture<Fetched<V>> fetchAsync() {
        return data.fetchAsync().thenApply(this::fetched);
    }

    /** Deletes the value or, if this is part of a map, removes its field. */
    public final void delete() {
        data.delete();
    }

    public final CompletableFuture<Void> deleteAsync() {
        return data.deleteAsync();
    }

    final CompletableFuture<Fetched<V>> select(UnaryOperator<DtQueryReq.Builder> selection) {
        return data.queryAsync(selection).thenApply(this::fetched);
    }

    final CompletableFuture<Long> count() {
        return data.queryAsync(query -> query.setCount(true)).thenApply(DtQueryResp::getCount);
    }

    private Fetched<V> fetched(DtQueryResp reply) {
        // Else a set read as a counter would pass for zero.
        if (reply.getType() != kind && (reply.getFound() || data.isWhole())) {
            throw new InvalidRequestException("%s is a %s, not a %s".formatted(key, word(reply.getType()), word(kind)));
        }
        return new Fetched<>(decode(reply.getValue()), reply.getFound(), new Context(reply.getContext()));
    }

    private static String word(DataType kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
