package dev.rondel.crdt.rows;

import dev.rondel.crdt.codec.Bytes;

/** Steps through rows. It starts before the first, and must be closed before its source next changes. */
public interface Cursor extends AutoCloseable {
    /** Moves to the next row, if there is one. */
    boolean next();

    Bytes key();

    Bytes value();

    @Override
    void close();
}
