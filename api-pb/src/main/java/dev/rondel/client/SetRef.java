package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.SetOp;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A set, in which an add wins over a concurrent remove. */
public final class SetRef<T> extends MembersRef<T, SetRef<T>> {
    SetRef(DataTypeRef data, Codec<T> codec) {
        super(data, DataType.SET, codec);
    }

    public Context remove(T member) {
        return removeAll(List.of(member));
    }

    public CompletableFuture<Context> removeAsync(T member) {
        return removeAllAsync(List.of(member));
    }

    public Context removeAll(Collection<? extends T> members) {
        return update(List.of(), members);
    }

    public CompletableFuture<Context> removeAllAsync(Collection<? extends T> members) {
        return updateAsync(List.of(), members);
    }

    /** Adds and removes in one atomic update. */
    public Context update(Collection<? extends T> adds, Collection<? extends T> removes) {
        return Futures.await(() -> updateAsync(adds, removes));
    }

    public CompletableFuture<Context> updateAsync(Collection<? extends T> adds, Collection<? extends T> removes) {
        return data.updateAsync(op(codec.encode(adds), codec.encode(removes)));
    }

    @Override
    public SetRef<T> after(Context context) {
        return data.after(context).asSet(codec);
    }

    @Override
    DtOp adding(List<ByteString> members) {
        return op(members, List.of());
    }

    @Override
    List<ByteString> membersOf(DtValue value) {
        return value.getSetValueList();
    }

    static DtOp op(List<ByteString> adds, List<ByteString> removes) {
        return DtOp.newBuilder()
                .setSetOp(SetOp.newBuilder().addAllAdds(adds).addAllRemoves(removes))
                .build();
    }
}
