package dev.rondel.crdt.rows;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** Byte keys in unsigned order, each with a value. */
public interface RowSource {
    @Nullable
    Bytes row(Bytes key);

    /** The rows from {@code from} up to but without {@code to}; highest first if {@code reverse}. */
    Cursor scan(Bytes from, Bytes to, boolean reverse);

    /** Writes the same rows in order, each as its key and its value, for {@link PackedRows} to read. */
    default void pack(Bytes from, Bytes to, Encoder out) {
        try (Cursor rows = scan(from, to, false)) {
            while (rows.next()) out.bytes(rows.key()).bytes(rows.value());
        }
    }

    /** Whether reading all rows needs no disk. */
    default boolean isInMemory() {
        return false;
    }
}
