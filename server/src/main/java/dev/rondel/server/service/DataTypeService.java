package dev.rondel.server.service;

import dev.rondel.config.BucketProps;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException.Category;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Page;
import dev.rondel.vnode.ReadOptions;
import dev.rondel.vnode.WriteOptions;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and updates data types, among them the legacy counters of the type {@code default}. */
public final class DataTypeService {
    /** An operation, with the kind of value that it was written for. */
    public record Update(
            Kind kind, Operation operation, @Nullable Bytes context, boolean returnBody) {}

    /** A context that includes the update, and the value. Either may be left out if it was not asked for. */
    public record Updated(Bytes context, @Nullable Value value) {}

    private final Calls calls;
    private final VersionedKeys versioned;
    private final PropertyService properties;
    private final Admission admission;
    private final Limits limits;

    DataTypeService(
            Calls calls, VersionedKeys versioned, PropertyService properties, Admission admission, Limits limits) {
        this.calls = calls;
        this.versioned = versioned;
        this.properties = properties;
        this.admission = admission;
        this.limits = limits;
    }

    public CompletableFuture<Value> read(Key key, Query query, Options options) {
        BucketProps props = properties.forDataType(key);
        Kind kind = kindOf(key, props, "");
        if (props.isTransactional()) return readVersion(key, kind, query, options.at, options.timeout(props));
        return read(key, kind, query, options.forRead(props));
    }

    /** The kind of operation that the key takes. */
    public Kind kindToUpdate(Key key) {
        return kindToUpdate(key, properties.forDataType(key));
    }

    /** Whether no client could tell its order among other such updates. Transactions of one key take turns anyway. */
    public boolean commutes(Key key, Update update) {
        return !update.returnBody && update.operation.onlyAdds() && !properties.isTransactional(key.bucket());
    }

    public CompletableFuture<Updated> update(Key key, Update update, Options options) {
        BucketProps props = properties.forDataType(key);
        if (key.bucket().hasDefaultType() && update.kind != Kind.COUNTER) {
            throw RequestException.invalid("\"non-counter operation on default bucket\"");
        }
        Kind kind = kindToUpdate(key, props);
        if (update.kind != kind) throw Errors.wrongOperation(update.kind, kind);
        if (props.isTransactional()) return commit(key, update, options.returnContext, options.timeout(props));
        WriteOptions write = options.forWrite(props);
        CompletableFuture<Bytes> stored =
                calls.update(key, kind, update.operation, Options.unlessEmpty(update.context), write);
        if (!update.returnBody) return stored.thenApply(written -> new Updated(written, null));
        return stored.thenCompose(written -> RequestException.readBack(
                        key, read(key, kind, Query.WHOLE, Options.toReadBack(write, written)))
                .thenApply(value -> new Updated(Objects.requireNonNullElse(value.context(), written), value)));
    }

    /** All the elements of the value, if they fit in one reply. */
    public CompletableFuture<List<Element>> gather(Value value) {
        return value.gather(limits.maxReplyBytes(), admission);
    }

    private CompletableFuture<Updated> commit(Key key, Update update, boolean returnContext, long timeout) {
        Op op = Op.update(key, update.operation, Options.unlessEmpty(update.context));
        CompletableFuture<Long> committed = versioned.commit(op, update.kind, timeout);
        if (!update.returnBody && !returnContext) return committed.thenApply(_ -> new Updated(Bytes.EMPTY, null));
        return committed
                .thenCompose(time -> RequestException.readBack(
                        key, readVersion(key, update.kind, Query.WHOLE, new Moment.At(time), timeout)))
                .thenApply(value -> new Updated(
                        Objects.requireNonNullElse(value.context(), Bytes.EMPTY), update.returnBody ? value : null));
    }

    private CompletableFuture<Value> readVersion(Key key, Kind kind, Query query, Moment at, long timeout) {
        return read(key, kind, query, selection -> versioned.fetch(key, kind, selection, at, timeout));
    }

    private CompletableFuture<Value> read(Key key, Kind kind, Query query, ReadOptions options) {
        return read(key, kind, query, selection -> calls.fetch(key, kind, selection, options));
    }

    private CompletableFuture<Value> read(
            Key key, Kind kind, Query query, Function<Selection, CompletableFuture<Page>> fetch) {
        Kind target = query.target(kind);
        Selection selection = query.selection(target);
        // An hll is large only in storage: it reads as one number.
        boolean whole = target != Kind.HLL && selection.children().equals(Selection.Range.ALL);
        return fetch.apply(selection).thenApply(page -> new Value(calls, key, target, whole, page));
    }

    private static Kind kindToUpdate(Key key, BucketProps props) {
        if (key.bucket().hasDefaultType() && !props.allowMult()) {
            String problem = "Counters require bucket property 'allow_mult=true'";
            throw new RequestException(Category.CONFLICT, '"' + problem + '"', problem);
        }
        return kindOf(key, props, "Bucket datatype ");
    }

    private static Kind kindOf(Key key, BucketProps props, String refusalPrefix) {
        if (props.dataType() != null || key.bucket().hasDefaultType()) return Kinds.of(props);
        if (!props.allowMult()) {
            String problem = "Bucket must be allow_mult=true";
            throw new RequestException(Category.FORBIDDEN, '"' + problem + '"', problem);
        }
        throw new RequestException(
                Category.FORBIDDEN,
                refusalPrefix + "`undefined` is not a supported type",
                "Bucket datatype 'undefined' is not a supported type.");
    }
}
