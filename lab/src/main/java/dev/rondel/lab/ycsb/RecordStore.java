package dev.rondel.lab.ycsb;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Map;

/** What YCSB's core workloads need of a store: one table of records. Calls block, and come from many threads. */
public interface RecordStore {
    /** A record that is absent has no fields. */
    record Row(String key, Map<String, ByteString> fields) {}

    Row read(String key);

    /** Up to {@code count} records, from {@code start} on in the store's own order. */
    List<Row> scan(String start, int count);

    /** Sets the fields given, and keeps the record's others. */
    void update(Row change);

    default void insert(Row row) {
        update(row);
    }
}
