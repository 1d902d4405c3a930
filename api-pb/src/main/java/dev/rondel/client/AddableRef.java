package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtOp;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A data type that takes members of type {@code T}. */
public abstract class AddableRef<T, V, R> extends TypedRef<V, R> {
    final Codec<T> codec;

    AddableRef(DataTypeRef data, DataType kind, Codec<T> codec) {
        super(data, kind);
        this.codec = codec;
    }

    abstract DtOp adding(List<ByteString> members);

    public final Context add(T member) {
        return addAll(List.of(member));
    }

    public final CompletableFuture<Context> addAsync(T member) {
        return addAllAsync(List.of(member));
    }

    public final Context addAll(Collection<? extends T> members) {
        return Futures.await(() -> addAllAsync(members));
    }

    public final CompletableFuture<Context> addAllAsync(Collection<? extends T> members) {
        return data.updateAsync(adding(codec.encode(members)));
    }
}
