package dev.rondel.lab.compare;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.Codec;
import dev.rondel.client.Content;
import dev.rondel.client.Context;
import dev.rondel.client.Field;
import dev.rondel.client.Moment;
import dev.rondel.client.ObjectRef;
import dev.rondel.client.TransactionAbortedException;
import dev.rondel.client.Transactions;
import dev.rondel.tools.bench.DataTypeStore;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.TransactionalStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/** A bucket through Rondel's Java client. */
record ClientStore(Bucket bucket, Transactions transactions, Executor loop)
        implements TransactionalStore, DataTypeStore {
    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        return Driver.onto(loop, bucket.object(key).getAsync())
                .thenApply(found -> new Siblings(
                        found.values().stream().map(Content::bytes).toList(),
                        found.context().bytes()));
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        return Driver.onto(loop, bucket.object(key).putAsync(Content.of(value), new Context(version)));
    }

    @Override
    public CompletableFuture<?> increment(ByteString counter) {
        return Driver.onto(loop, bucket.dataType(counter).asCounter().incrementAsync(1));
    }

    @Override
    public CompletableFuture<Long> count(ByteString counter) {
        return Driver.onto(loop, bucket.dataType(counter).asCounter().getAsync());
    }

    @Override
    public CompletableFuture<?> add(ByteString set, ByteString member) {
        return Driver.onto(loop, bucket.dataType(set).asSet(Codec.BYTES).addAsync(member));
    }

    @Override
    public CompletableFuture<List<ByteString>> members(ByteString set) {
        return Driver.onto(loop, bucket.dataType(set).asSet(Codec.BYTES).getAsync())
                .thenApply(List::copyOf);
    }

    @Override
    public CompletableFuture<?> incrementField(ByteString map, ByteString field) {
        return Driver.onto(
                loop, bucket.map(map.toStringUtf8()).updateAsync(edit -> edit.increment(field.toStringUtf8(), 1)));
    }

    @Override
    public CompletableFuture<Map<ByteString, Long>> fieldCounts(ByteString map) {
        return Driver.onto(loop, bucket.map(map.toStringUtf8()).getAsync())
                .thenApply(value -> value.fields().stream()
                        .collect(Collectors.toMap(
                                Field::name, field -> value.entry(field).getCounterValue())));
    }

    @Override
    public CompletableFuture<Snapshot> read(List<ByteString> keys) {
        List<ObjectRef> refs = keys.stream().map(bucket::object).toList();
        return Driver.onto(loop, transactions.readAsync(Moment.NOW, refs))
                .thenApply(found -> new Snapshot(
                        found.rows().stream()
                                .map(row -> row.content().map(Content::bytes).orElse(ByteString.EMPTY))
                                .toList(),
                        found.time()));
    }

    @Override
    public CompletableFuture<Boolean> replace(List<ByteString> keys, List<ByteString> values, long time) {
        CompletableFuture<Long> commit = transactions.writeAsync(Transactions.newId(), time, writes -> {
            for (int i = 0; i < keys.size(); i++) writes.put(bucket.object(keys.get(i)), Content.of(values.get(i)));
        });
        return Driver.onto(loop, commit)
                .thenApply(_ -> true)
                .exceptionallyCompose(failure -> failure.getCause() instanceof TransactionAbortedException
                        ? CompletableFuture.completedFuture(false)
                        : CompletableFuture.failedFuture(failure));
    }
}
