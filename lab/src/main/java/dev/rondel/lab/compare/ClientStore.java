package dev.rondel.lab.compare;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.Content;
import dev.rondel.client.Context;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.ObjectStore;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A bucket through Rondel's Java client. */
record ClientStore(Bucket bucket, Executor loop) implements ObjectStore {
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
}
