package dev.rondel.lab.compare;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import dev.rondel.lab.ycsb.RecordStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Each record as one value. An update reads it and puts it back, so it can undo a concurrent one of another field. */
final class EtcdRecords implements RecordStore {
    private final EtcdStore store;

    EtcdRecords(EtcdStore store) {
        this.store = store;
    }

    @Override
    public Row read(String key) {
        List<ByteString> values = store.get(ByteString.copyFromUtf8(key)).join().values();
        return decode(key, values.isEmpty() ? ByteString.EMPTY : values.get(0));
    }

    @Override
    public List<Row> scan(String start, int count) {
        return store.range(ByteString.copyFromUtf8(start), count).join().stream()
                .map(pair -> decode(pair.getKey().toStringUtf8(), pair.getValue()))
                .toList();
    }

    @Override
    public void update(Row change) {
        Map<String, ByteString> fields = new HashMap<>(read(change.key()).fields());
        fields.putAll(change.fields());
        insert(new Row(change.key(), fields));
    }

    @Override
    public void insert(Row row) {
        store.put(ByteString.copyFromUtf8(row.key()), encode(row), ByteString.EMPTY)
                .join();
    }

    private static ByteString encode(Row row) {
        try (ByteString.Output value = ByteString.newOutput()) {
            CodedOutputStream out = CodedOutputStream.newInstance(value);
            for (var field : row.fields().entrySet()) {
                out.writeStringNoTag(field.getKey());
                out.writeBytesNoTag(field.getValue());
            }
            out.flush();
            return value.toByteString();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Row decode(String key, ByteString value) {
        try {
            Map<String, ByteString> fields = new HashMap<>();
            for (CodedInputStream in = value.newCodedInput(); !in.isAtEnd(); )
                fields.put(in.readString(), in.readBytes());
            return new Row(key, fields);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
