package dev.rondel.lab.compare;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.cap.BasicVClock;
import com.basho.riak.client.api.commands.kv.FetchValue;
import com.basho.riak.client.api.commands.kv.StoreValue;
import com.basho.riak.client.core.RiakFuture;
import com.basho.riak.client.core.query.Location;
import com.basho.riak.client.core.query.Namespace;
import com.basho.riak.client.core.query.RiakObject;
import com.basho.riak.client.core.util.BinaryValue;
import com.google.protobuf.ByteString;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.ObjectStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A bucket through Basho's Java client. */
record BashoStore(RiakClient client, Namespace bucket, Executor loop) implements ObjectStore {
    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        return onLoop(client.executeAsync(new FetchValue.Builder(location(key)).build()))
                .thenApply(found -> found.isNotFound()
                        ? new Siblings(List.of(), ByteString.EMPTY)
                        : new Siblings(
                                found.getValues().stream()
                                        .map(object -> ByteString.copyFrom(
                                                object.getValue().unsafeGetValue()))
                                        .toList(),
                                ByteString.copyFrom(found.getVectorClock().getBytes())));
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        var store = new StoreValue.Builder(new RiakObject().setValue(binary(value))).withLocation(location(key));
        if (!version.isEmpty()) store.withVectorClock(new BasicVClock(version.toByteArray()));
        return onLoop(client.executeAsync(store.build()));
    }

    private Location location(ByteString key) {
        return new Location(bucket, binary(key));
    }

    private static BinaryValue binary(ByteString bytes) {
        return BinaryValue.unsafeCreate(bytes.toByteArray());
    }

    private <T> CompletableFuture<T> onLoop(RiakFuture<T, Location> call) {
        CompletableFuture<T> result = new CompletableFuture<>();
        call.addListener(done -> {
            if (done.isSuccess()) result.complete(done.getNow());
            else result.completeExceptionally(done.cause());
        });
        return Driver.onto(loop, result);
    }
}
