package dev.rondel.client;

import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapEntry;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A map of counters, sets, registers, flags and maps. Reading part of it costs only that part. */
public final class MapRef extends TypedRef<MapValue, MapRef> {
    MapRef(DataTypeRef data) {
        super(data, DataType.MAP);
    }

    /** A nested map, to read or update on its own. */
    public MapRef map(String name) {
        return data.child(Field.map(name).message()).asMap();
    }

    /** A nested set, to read or update on its own. */
    public SetRef<String> set(String name) {
        return set(name, Codec.TEXT);
    }

    public <T> SetRef<T> set(String name, Codec<T> codec) {
        return data.child(Field.set(name).message()).asSet(codec);
    }

    /** Makes the changes in one atomic update. */
    public Context update(Consumer<MapEdit> changes) {
        return Futures.await(() -> updateAsync(changes));
    }

    public CompletableFuture<Context> updateAsync(Consumer<MapEdit> changes) {
        return data.updateAsync(MapEdit.op(changes));
    }

    /** Reads only these fields. */
    public Fetched<MapValue> fetch(Field first, Field... more) {
        return Futures.await(() -> fetchAsync(first, more));
    }

    public CompletableFuture<Fetched<MapValue>> fetchAsync(Field first, Field... more) {
        return select(query -> query.addFields(first.message())
                .addAllFields(Stream.of(more).map(Field::message).toList()));
    }

    /** The number of fields. */
    public long size() {
        return Futures.await(this::sizeAsync);
    }

    public CompletableFuture<Long> sizeAsync() {
        return count();
    }

    /** The fields whose names are in the range. */
    public Pages<MapEntry> ascending(Range names) {
        return data.pages(names, false, DtValue::getMapValueList);
    }

    public Pages<MapEntry> descending(Range names) {
        return data.pages(names, true, DtValue::getMapValueList);
    }

    @Override
    public MapRef after(Context context) {
        return data.after(context).asMap();
    }

    @Override
    MapValue decode(DtValue value) {
        return new MapValue(value.getMapValueList());
    }
}
