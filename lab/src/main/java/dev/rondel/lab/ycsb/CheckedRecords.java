package dev.rondel.lab.ycsb;

import com.google.protobuf.ByteString;
import dev.rondel.tools.bench.WrongAnswerException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;

/** Begins each value with a checksum of its key, its field and its other bytes, and checks every record read. */
final class CheckedRecords implements RecordStore {
    private final RecordStore store;
    private final Set<String> written = ConcurrentHashMap.newKeySet();

    CheckedRecords(RecordStore store) {
        this.store = store;
    }

    /** The keys of the acknowledged writes. */
    List<String> written() {
        return List.copyOf(written);
    }

    @Override
    public Row read(String key) {
        return checked(store.read(key));
    }

    @Override
    public List<Row> scan(String start, int count) {
        List<Row> rows = store.scan(start, count);
        if (rows.size() > count) throw new WrongAnswerException("a scan gave more records than were asked for");
        // A scan that asks one replica may miss a record that was only just inserted.
        if (!written.contains(start) && (rows.isEmpty() || !rows.get(0).key().equals(start)))
            throw new WrongAnswerException("a scan did not begin at its first key");
        return rows.stream().map(CheckedRecords::checked).toList();
    }

    @Override
    public void update(Row change) {
        store.update(sealed(change));
        written.add(change.key());
    }

    @Override
    public void insert(Row row) {
        store.insert(sealed(row));
        written.add(row.key());
    }

    private static Row checked(Row row) {
        if (row.fields().size() != YcsbWorkload.FIELDS.size())
            throw new WrongAnswerException("a stored record is absent or lacks fields");
        row.fields().forEach((name, value) -> {
            if (!value.startsWith(checksum(row.key(), name, value)))
                throw new WrongAnswerException("read a value that was never written");
        });
        return row;
    }

    private static ByteString checksum(String key, String name, ByteString value) {
        CRC32C crc = new CRC32C();
        crc.update(value.substring(Integer.BYTES).toByteArray());
        return ByteString.copyFrom(
                ByteBuffer.allocate(Integer.BYTES).putInt(0, Objects.hash(key, name, crc.getValue())));
    }

    private static Row sealed(Row row) {
        Map<String, ByteString> fields = new HashMap<>();
        row.fields()
                .forEach((name, value) ->
                        fields.put(name, checksum(row.key(), name, value).concat(value.substring(Integer.BYTES))));
        return new Row(row.key(), fields);
    }
}
