package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.crdt.rows.RowSink;
import dev.rondel.crdt.rows.RowSource;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Rows in a TreeMap, which counts how many are read and written. */
final class PlainRows implements RowSource, RowSink {
    final TreeMap<Bytes, Bytes> map = new TreeMap<>();
    long work;

    static List<RawRow> drain(Cursor cursor) {
        List<RawRow> rows = new ArrayList<>();
        try (cursor) {
            while (cursor.next()) rows.add(new RawRow(cursor.key(), cursor.value()));
        }
        return rows;
    }

    @Override
    public Bytes row(Bytes key) {
        work++;
        return map.get(key);
    }

    @Override
    public void putRow(Bytes key, Bytes value) {
        work++;
        map.put(key, value);
    }

    @Override
    public void deleteRow(Bytes key) {
        work++;
        map.remove(key);
    }

    @Override
    public void deleteRows(Bytes from, Bytes to) {
        work++;
        map.subMap(from, to).clear();
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        work++;
        NavigableMap<Bytes, Bytes> range = map.subMap(from, true, Bytes.max(from, to), false);
        Iterator<Map.Entry<Bytes, Bytes>> rows =
                (reverse ? range.descendingMap() : range).entrySet().iterator();
        return new Cursor() {
            private Map.Entry<Bytes, Bytes> row;

            @Override
            public boolean next() {
                work++;
                row = rows.hasNext() ? rows.next() : null;
                return row != null;
            }

            @Override
            public Bytes key() {
                return row.getKey();
            }

            @Override
            public Bytes value() {
                return row.getValue();
            }

            @Override
            public void close() {}
        };
    }
}
