package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtValue;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** A set of either kind. Members come in bytewise order, and reading part of a set costs only that part. */
public abstract class MembersRef<T, R> extends AddableRef<T, Set<T>, R> {
    MembersRef(DataTypeRef data, DataType kind, Codec<T> codec) {
        super(data, kind, codec);
    }

    abstract List<ByteString> membersOf(DtValue value);

    public final boolean contains(T member) {
        return Futures.await(() -> containsAsync(member));
    }

    public final CompletableFuture<Boolean> containsAsync(T member) {
        return fetchAsync(List.of(member)).thenApply(found -> !found.value().isEmpty());
    }

    /** Those of these members that are in the set. At least one must be named. */
    public final Fetched<Set<T>> fetch(Collection<? extends T> members) {
        return Futures.await(() -> fetchAsync(members));
    }

    public final CompletableFuture<Fetched<Set<T>>> fetchAsync(Collection<? extends T> members) {
        if (members.isEmpty()) throw new IllegalArgumentException("name at least one member");
        return select(query -> query.addAllMembers(codec.encode(members)));
    }

    public final long size() {
        return Futures.await(this::sizeAsync);
    }

    public final CompletableFuture<Long> sizeAsync() {
        return count();
    }

    public final Pages<T> ascending(Range range) {
        return data.pages(range, false, value -> codec.decode(membersOf(value)));
    }

    public final Pages<T> descending(Range range) {
        return data.pages(range, true, value -> codec.decode(membersOf(value)));
    }

    @Override
    final Set<T> decode(DtValue value) {
        return codec.decodeSet(membersOf(value));
    }
}
