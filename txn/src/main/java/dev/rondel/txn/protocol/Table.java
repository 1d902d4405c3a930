package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import java.util.List;

/** The rows that replicas keep and copy. Within a table, each key starts with its {@link Group}. */
enum Table {
    /** An address and a transaction's id, to a {@link Lock}. */
    LOCKS('l'),
    /** A transaction's id, to its Paxos register. */
    REGISTERS('r'),
    /** An address and an inverted time, to a value, or to nothing for a deletion. */
    VERSIONS('v');

    static final List<Table> ALL = List.of(values());

    /** The two rows that belong to no table. */
    static final Bytes FLOOR = Bytes.utf8("tf");

    static final Bytes MARK = Bytes.utf8("tm");

    private static final int PREFIX_BYTES = 2;

    private final char code;

    Table(char code) {
        this.code = code;
    }

    Bytes row(Bytes key) {
        return new Encoder(PREFIX_BYTES + key.length())
                .u8('t')
                .u8(code)
                .raw(key)
                .toBytes();
    }

    static Bytes keyOf(Bytes row) {
        return row.from(PREFIX_BYTES);
    }

    /** The rows from one key to the end of the table. */
    Cursor scanFrom(RowSource rows, Bytes key) {
        return rows.scan(row(key), row(Bytes.EMPTY).prefixEnd(), false);
    }
}
