package dev.rondel.client;

import dev.rondel.pb.DtOp;
import dev.rondel.pb.TxnKey;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnOp.Action;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers the writes of one transaction. A later put or delete of a key replaces an earlier; no other may repeat. */
public class Writes {
    private final Map<Key, TxnOp> ops = new LinkedHashMap<>();

    Writes() {}

    /** Aborts the transaction if the key has a value. */
    public final void create(ObjectRef ref, Content content) {
        add(ref, op(Action.CREATE, ref.key).setContent(content.message()));
    }

    public final void put(ObjectRef ref, Content content) {
        add(ref, op(Action.UPDATE, ref.key).setContent(content.message()));
    }

    /** Deletes the whole of the key. */
    public final void delete(Ref ref) {
        add(ref, op(Action.DELETE, ref.key));
    }

    /** Writes nothing, but commits only if the key is unchanged. */
    public final synchronized void hold(Ref ref) {
        ops.putIfAbsent(ref.key, op(Action.HOLD, ref.key).build());
    }

    public final void increment(CounterRef counter, long amount) {
        update(counter.data, CounterRef.op(amount));
    }

    public final <T> void addAll(AddableRef<T, ?, ?> set, Collection<? extends T> members) {
        update(set.data, set.adding(set.codec.encode(members)));
    }

    public final <T> void update(SetRef<T> set, Collection<? extends T> adds, Collection<? extends T> removes) {
        update(set.data, SetRef.op(set.codec.encode(adds), set.codec.encode(removes)));
    }

    public final void update(MapRef map, Consumer<MapEdit> changes) {
        update(map.data, MapEdit.op(changes));
    }

    public final void update(DataTypeRef ref, DtOp change) {
        add(ref, op(Action.UPDATE, ref.key).setDtOp(ref.fromRoot(change)));
    }

    final synchronized Map<Key, TxnOp> ops() {
        return new LinkedHashMap<>(ops);
    }

    /** Null unless the key is written. */
    final synchronized @Nullable TxnOp writeOf(Key key) {
        TxnOp op = ops.get(key);
        return op == null || op.getAction() == Action.HOLD ? null : op;
    }

    static TxnKey message(Key key) {
        return TxnKey.newBuilder()
                .setType(key.type())
                .setBucket(key.bucket())
                .setKey(key.name())
                .build();
    }

    private synchronized void add(Ref ref, TxnOp.Builder next) {
        TxnOp op = next.build();
        TxnOp earlier = writeOf(ref.key);
        if (earlier != null && !(isPlain(earlier) && isPlain(op)))
            throw new IllegalStateException("%s is already written by this transaction".formatted(ref));
        ops.put(ref.key, op);
    }

    private static boolean isPlain(TxnOp op) {
        return op.getAction() != Action.CREATE && !op.hasDtOp();
    }

    private static TxnOp.Builder op(Action action, Key key) {
        return TxnOp.newBuilder().setAction(action).setKey(message(key));
    }
}
