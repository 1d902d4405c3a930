package dev.rondel.lab.compare;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.cap.BasicVClock;
import com.basho.riak.client.api.commands.datatypes.CounterUpdate;
import com.basho.riak.client.api.commands.datatypes.FetchCounter;
import com.basho.riak.client.api.commands.datatypes.FetchMap;
import com.basho.riak.client.api.commands.datatypes.FetchSet;
import com.basho.riak.client.api.commands.datatypes.MapUpdate;
import com.basho.riak.client.api.commands.datatypes.SetUpdate;
import com.basho.riak.client.api.commands.datatypes.UpdateCounter;
import com.basho.riak.client.api.commands.datatypes.UpdateMap;
import com.basho.riak.client.api.commands.datatypes.UpdateSet;
import com.basho.riak.client.api.commands.kv.FetchValue;
import com.basho.riak.client.api.commands.kv.StoreValue;
import com.basho.riak.client.core.RiakFuture;
import com.basho.riak.client.core.query.Location;
import com.basho.riak.client.core.query.Namespace;
import com.basho.riak.client.core.query.RiakObject;
import com.basho.riak.client.core.util.BinaryValue;
import com.google.protobuf.ByteString;
import dev.rondel.tools.bench.DataTypeStore;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.ObjectStore;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/** A bucket through Basho's Java client. */
record BashoStore(RiakClient client, Namespace bucket, Executor loop) implements ObjectStore, DataTypeStore {
    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        return onLoop(client.executeAsync(new FetchValue.Builder(location(key)).build()))
                .thenApply(found -> found.isNotFound()
                        ? new Siblings(List.of(), ByteString.EMPTY)
                        : new Siblings(
                                found.getValues().stream()
                                        .map(object -> string(object.getValue()))
                                        .toList(),
                                ByteString.copyFrom(found.getVectorClock().getBytes())));
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        var store = new StoreValue.Builder(new RiakObject().setValue(binary(value))).withLocation(location(key));
        if (!version.isEmpty()) store.withVectorClock(new BasicVClock(version.toByteArray()));
        return onLoop(client.executeAsync(store.build()));
    }

    @Override
    public CompletableFuture<?> increment(ByteString counter) {
        return onLoop(client.executeAsync(new UpdateCounter.Builder(location(counter), new CounterUpdate(1)).build()));
    }

    @Override
    public CompletableFuture<Long> count(ByteString counter) {
        return onLoop(client.executeAsync(new FetchCounter.Builder(location(counter)).build()))
                .thenApply(found -> found.getDatatype().view());
    }

    @Override
    public CompletableFuture<?> add(ByteString set, ByteString member) {
        return onLoop(
                client.executeAsync(new UpdateSet.Builder(location(set), new SetUpdate().add(binary(member))).build()));
    }

    @Override
    public CompletableFuture<List<ByteString>> members(ByteString set) {
        return onLoop(client.executeAsync(new FetchSet.Builder(location(set)).build()))
                .thenApply(found -> found.getDatatype().view().stream()
                        .map(BashoStore::string)
                        .toList());
    }

    @Override
    public CompletableFuture<?> incrementField(ByteString map, ByteString field) {
        MapUpdate update = new MapUpdate().update(field.toStringUtf8(), new CounterUpdate(1));
        return onLoop(client.executeAsync(new UpdateMap.Builder(location(map), update).build()));
    }

    @Override
    public CompletableFuture<Map<ByteString, Long>> fieldCounts(ByteString map) {
        return onLoop(client.executeAsync(new FetchMap.Builder(location(map)).build()))
                .thenApply(FetchMap.Response::getDatatype)
                .thenApply(found -> found.view().keySet().stream()
                        .collect(Collectors.toMap(
                                BashoStore::string,
                                name -> found.getCounter(name).view())));
    }

    private static ByteString string(BinaryValue bytes) {
        return ByteString.copyFrom(bytes.unsafeGetValue());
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
