package dev.rondel.lab.ycsb;

import com.google.protobuf.ByteString;
import dev.rondel.lab.ycsb.RecordStore.Row;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/** YCSB's view of any {@link RecordStore}. */
@SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's signatures name Vector and HashMap.
abstract class Binding extends DB {
    abstract RecordStore table(String name);

    /** Runs each call, and decides what becomes of a failure. */
    Status attempt(Supplier<Status> call) {
        return call.get();
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        return attempt(() -> {
            Row row = table(table).read(key);
            result.putAll(select(row, fields));
            return row.fields().isEmpty() ? Status.NOT_FOUND : Status.OK;
        });
    }

    @Override
    public Status scan(
            String table,
            String start,
            int count,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        return perform(() -> table(table).scan(start, count).forEach(row -> result.add(select(row, fields))));
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        return perform(() -> table(table).update(row(key, values)));
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        return perform(() -> table(table).insert(row(key, values)));
    }

    /** No core workload deletes. */
    @Override
    public Status delete(String table, String key) {
        return Status.NOT_IMPLEMENTED;
    }

    final Status perform(Runnable call) {
        return attempt(() -> {
            call.run();
            return Status.OK;
        });
    }

    private static Row row(String key, Map<String, ByteIterator> values) {
        Map<String, ByteString> fields = new HashMap<>();
        values.forEach((name, value) -> fields.put(name, ByteString.copyFrom(value.toArray())));
        return new Row(key, fields);
    }

    private static HashMap<String, ByteIterator> select(Row row, @Nullable Set<String> names) {
        HashMap<String, ByteIterator> selected = new HashMap<>();
        row.fields().forEach((name, value) -> {
            if (names == null || names.contains(name))
                selected.put(name, new ByteArrayByteIterator(value.toByteArray()));
        });
        return selected;
    }
}
