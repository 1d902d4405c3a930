package dev.rondel.crdt.rows;

import dev.rondel.crdt.codec.Bytes;
import org.jspecify.annotations.Nullable;

/** Byte keys in unsigned order, each with a value. */
public interface RowSource {
    @Nullable
    Bytes row(Bytes key);

    /** The rows from {@code from} up to but without {@code to}; highest first if {@code reverse}. */
    Cursor scan(Bytes from, Bytes to, boolean reverse);
}
