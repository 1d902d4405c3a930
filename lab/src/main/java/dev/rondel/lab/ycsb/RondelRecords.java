package dev.rondel.lab.ycsb;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.Index;
import dev.rondel.client.MapValue;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Records as maps of registers, so that an update of one field is one request and disturbs no other. */
public final class RondelRecords implements RecordStore {
    /** No UTF-8 text has this byte. */
    private static final ByteString AFTER_ALL_KEYS = ByteString.fromHex("ff");

    private final Bucket maps;

    public RondelRecords(Bucket maps) {
        this.maps = maps;
    }

    @Override
    public Row read(String key) {
        return row(key, maps.map(key).get());
    }

    /** A query for the keys, and then a read of each, side by side. */
    @Override
    public List<Row> scan(String start, int count) {
        Index keys = maps.with(options -> options.pageSize(count)).index("$key");
        List<CompletableFuture<Row>> reads = keys.between(ByteString.copyFromUtf8(start), AFTER_ALL_KEYS).stream()
                .limit(count)
                .map(entry -> entry.key().toStringUtf8())
                .map(key -> maps.map(key).getAsync().thenApply(value -> row(key, value)))
                .toList();
        return reads.stream().map(CompletableFuture::join).toList();
    }

    @Override
    public void update(Row change) {
        maps.map(change.key()).update(edit -> change.fields().forEach(edit::assign));
    }

    void delete(String key) {
        maps.object(key).delete();
    }

    private static Row row(String key, MapValue value) {
        return new Row(
                key,
                value.fields().stream()
                        .collect(Collectors.toMap(
                                field -> field.name().toStringUtf8(),
                                field -> value.entry(field).getRegisterValue())));
    }
}
