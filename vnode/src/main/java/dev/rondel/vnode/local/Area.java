package dev.rondel.vnode.local;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSink;
import dev.rondel.crdt.rows.RowSource;
import org.jspecify.annotations.Nullable;

/** The part of the ordered store under one prefix. Its keys must not start with 0xff. */
record Area(Bytes prefix) {
    /** The keys that a state merge is filling a second generation for. */
    static final Area STAGING = new Area(Bytes.utf8("s"));

    static final Area HINTS = new Area(Bytes.utf8("h"));
    static final Area VALUES = new Area(Bytes.utf8("v"));

    private static final int LOG = 2;

    /** All that belongs to one value: both generations of rows, and its log. */
    static Area of(Bytes key) {
        return new Area(prefixOf(key).toBytes());
    }

    private static Encoder prefixOf(Bytes key) {
        return new Encoder(key.length() + Long.BYTES * 2).raw(VALUES.prefix).bytes(key);
    }

    static Area rowsOf(Bytes key, int generation) {
        return new Area(prefixOf(key).u8(generation).toBytes());
    }

    static Area logOf(Bytes key) {
        return new Area(prefixOf(key).u8(LOG).toBytes());
    }

    /** The part of this area under a further prefix. */
    Area within(Bytes more) {
        return new Area(prefix.concat(more));
    }

    void clear(RowSink sink) {
        sink.deleteRows(prefix, prefix.prefixEnd());
    }

    Cursor scanFrom(RowSource source, Bytes from) {
        return strip(source.scan(prefix.concat(from), prefix.prefixEnd(), false));
    }

    RowSource in(RowSource source) {
        return new RowSource() {
            @Override
            public @Nullable Bytes row(Bytes key) {
                return source.row(prefix.concat(key));
            }

            @Override
            public Cursor scan(Bytes from, Bytes to, boolean reverse) {
                return strip(source.scan(prefix.concat(from), prefix.concat(to), reverse));
            }
        };
    }

    RowSink into(RowSink sink) {
        return new RowSink() {
            @Override
            public void putRow(Bytes key, Bytes value) {
                sink.putRow(prefix.concat(key), value);
            }

            @Override
            public void deleteRow(Bytes key) {
                sink.deleteRow(prefix.concat(key));
            }

            @Override
            public void deleteRows(Bytes from, Bytes to) {
                sink.deleteRows(prefix.concat(from), prefix.concat(to));
            }
        };
    }

    private Cursor strip(Cursor cursor) {
        return new Cursor() {
            @Override
            public boolean next() {
                return cursor.next();
            }

            @Override
            public Bytes key() {
                return cursor.key().from(prefix.length());
            }

            @Override
            public Bytes value() {
                return cursor.value();
            }

            @Override
            public void close() {
                cursor.close();
            }
        };
    }
}
