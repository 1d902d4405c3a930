package dev.rondel.crdt.rows;

import dev.rondel.crdt.codec.Bytes;

/** Takes changes to rows, which apply in the order given. */
public interface RowSink {
    void putRow(Bytes key, Bytes value);

    void deleteRow(Bytes key);

    /** Deletes the rows from {@code from} up to but without {@code to}. */
    void deleteRows(Bytes from, Bytes to);
}
