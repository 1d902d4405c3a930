package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtQueryReq;
import dev.rondel.pb.DtQueryResp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.DtUpdateResp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MapOp;
import dev.rondel.pb.MapUpdate;
import dev.rondel.pb.MessageCode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A data type of any kind, in the protocol's own terms. The typed references are views of it. */
public final class DataTypeRef extends Ref {
    private final List<MapField> path;
    private final Context seen;

    DataTypeRef(Session session, Key key, List<MapField> path, Context seen) {
        super(session, key);
        this.path = path;
        this.seen = seen;
    }

    public CounterRef asCounter() {
        return new CounterRef(this);
    }

    public <T> SetRef<T> asSet(Codec<T> codec) {
        return new SetRef<>(this, codec);
    }

    public <T> GSetRef<T> asGSet(Codec<T> codec) {
        return new GSetRef<>(this, codec);
    }

    public <T> HllRef<T> asHll(Codec<T> codec) {
        return new HllRef<>(this, codec);
    }

    public MapRef asMap() {
        return new MapRef(this);
    }

    /** A reference whose reads include all that the context covers, and whose removes take only that. */
    public DataTypeRef after(Context context) {
        return new DataTypeRef(session, key, path, context);
    }

    /** Reads the whole value. */
    public DtQueryResp fetch() {
        return Futures.await(this::fetchAsync);
    }

    public CompletableFuture<DtQueryResp> fetchAsync() {
        if (!path.isEmpty()) return queryAsync(all -> all);
        // Riak's fetch is a query with no selection, field for field, and Riak itself answers it too.
        return read(MessageCode.DT_FETCH_REQ, DtQueryReq.newBuilder())
                .thenApply(reply -> reply.toBuilder().setFound(reply.hasValue()).build());
    }

    /** Reads the part that {@code selection} sets. */
    public DtQueryResp query(UnaryOperator<DtQueryReq.Builder> selection) {
        return Futures.await(() -> queryAsync(selection));
    }

    public CompletableFuture<DtQueryResp> queryAsync(UnaryOperator<DtQueryReq.Builder> selection) {
        return read(
                MessageCode.DT_QUERY_REQ,
                selection.apply(DtQueryReq.newBuilder().addAllPath(path)));
    }

    /** Returns a context that includes the update. One that removes, if no context was given, first reads one. */
    public Context update(DtOp op) {
        return Futures.await(() -> updateAsync(op));
    }

    public CompletableFuture<Context> updateAsync(DtOp op) {
        DtOp whole = fromRoot(op);
        if (!seen.isEmpty() || !Operations.removes(whole)) return write(whole, seen);
        return read(MessageCode.DT_QUERY_REQ, DtQueryReq.newBuilder().setContextOnly(true))
                .thenCompose(current -> {
                    if (current.hasContext()) return removeSeen(op, new Context(current.getContext()));
                    DtOp left = Operations.forAbsentKey(whole);
                    return left == null ? CompletableFuture.completedFuture(Context.NONE) : write(left, Context.NONE);
                });
    }

    /** Deletes the value or, if this is part of a map, removes its field. */
    public void delete() {
        Futures.await(this::deleteAsync);
    }

    public CompletableFuture<Void> deleteAsync() {
        if (path.isEmpty()) return deleteKey(seen);
        return Futures.discarding(new DataTypeRef(session, key, path.subList(0, path.size() - 1), seen)
                .updateAsync(DtOp.newBuilder()
                        .setMapOp(MapOp.newBuilder().addRemoves(path.getLast()))
                        .build()));
    }

    boolean isWhole() {
        return path.isEmpty();
    }

    /** What this refers to within the key's whole value. */
    DtValue partOf(DtValue whole) {
        DtValue part = whole;
        for (MapField field : path) {
            MapEntry entry = new MapValue(part.getMapValueList()).entry(Field.of(field));
            part = DtValue.newBuilder()
                    .addAllSetValue(entry.getSetValueList())
                    .addAllMapValue(entry.getMapValueList())
                    .build();
        }
        return part;
    }

    DataTypeRef child(MapField field) {
        return new DataTypeRef(
                session, key, Stream.concat(path.stream(), Stream.of(field)).toList(), seen);
    }

    <T> Pages<T> pages(Range range, boolean reverse, Function<DtValue, List<T>> items) {
        return new Pages<>(continuation -> queryAsync(query -> {
                    if (range.start() != null) query.setStart(range.start());
                    if (range.end() != null) query.setEnd(range.end());
                    if (!continuation.isEmpty()) query.setContinuation(continuation);
                    return query.setReverse(reverse)
                            .setMaxResults(session.options().pageSize());
                })
                .thenApply(reply -> new Page<>(items.apply(reply.getValue()), reply.getContinuation())));
    }

    /** An operation on this part, as one on the whole value. */
    DtOp fromRoot(DtOp op) {
        DtOp outer = op;
        for (int i = path.size() - 1; i >= 0; i--) {
            MapUpdate.Builder update = MapUpdate.newBuilder().setField(path.get(i));
            if (outer.hasSetOp()) update.setSetOp(outer.getSetOp());
            else update.setMapOp(outer.getMapOp());
            outer = DtOp.newBuilder()
                    .setMapOp(MapOp.newBuilder().addUpdates(update))
                    .build();
        }
        return outer;
    }

    private CompletableFuture<DtQueryResp> read(MessageCode code, DtQueryReq.Builder query) {
        query.setType(key.type()).setBucket(key.bucket()).setKey(key.name());
        if (!seen.isEmpty()) query.setAtLeast(seen.bytes());
        return session.read(code, session.options().applyTo(query), DtQueryResp.parser(), key);
    }

    /** A remove's second request, which may wait to be joined with others: it has no promised place in the order. */
    private CompletableFuture<Context> removeSeen(DtOp op, Context context) {
        List<ByteString> members = op.getSetOp().getRemovesList();
        if (members.size() != 1 || !op.equals(SetRef.op(List.of(), members))) return write(fromRoot(op), context);
        var scope = new RemoveBatcher.Scope(key, path, session.options(), context);
        return session.removes()
                .remove(scope, members.getFirst(), batch -> write(fromRoot(SetRef.op(List.of(), batch)), context));
    }

    private CompletableFuture<Context> write(DtOp op, Context context) {
        DtUpdateReq.Builder update = DtUpdateReq.newBuilder()
                .setType(key.type())
                .setBucket(key.bucket())
                .setKey(key.name())
                .setOp(op)
                .setReturnContext(true);
        if (!context.isEmpty() && Operations.removes(op)) update.setContext(context.bytes());
        Options options = session.options();
        Request.Effect effect = options.effectOfUpdate(Operations.isIdempotent(op, update.hasContext()));
        return session.send(MessageCode.DT_UPDATE_REQ, options.applyTo(update), DtUpdateResp.parser(), effect, key)
                .thenApply(reply -> new Context(reply.getContext()));
    }
}
