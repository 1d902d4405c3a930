package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The layout of the log. An <em>address</em> is a segment's number and an offset in it, so addresses rise with time.
 *
 * <pre>
 * record: marker:1 bodyBytes:4 syncedAddress:8 headerCrc:4 entry* bodyCrc:4
 * entry:  kind:1 space:2 keyBytes:4 valueBytes:4 key value [hash:8 entryCrc:4]
 * </pre>
 *
 * Only objects have the last two fields, which let one be read without the rest of its record.
 */
final class LogFormat {
    static final int SPACES = 1024;
    static final int MAX_KEY_BYTES = 512 << 10;
    static final int MAX_RECORD_BYTES = 1 << 30;

    static final byte MARKER = (byte) 0xd7;
    static final int HEADER_BYTES = 17;
    static final int RECORD_OVERHEAD = HEADER_BYTES + Integer.BYTES;
    static final int ENTRY_HEADER_BYTES = 11;
    static final int OBJECT_TRAILER_BYTES = 12;

    static final byte OBJECT = 1;
    static final byte OBJECT_WITH_ROWS = 2;
    static final byte REMOVAL = 3;
    static final byte ROW = 4;
    static final byte ROW_DELETION = 5;
    static final byte RANGE_DELETION = 6;

    /** The fields that every kind of change is written with. */
    record Entry(byte kind, int space, Bytes key, Bytes value) {
        static Entry of(Batch.Change change) {
            if (change instanceof Batch.Put put) {
                return new Entry(put.ownsRows() ? OBJECT_WITH_ROWS : OBJECT, put.space(), put.key(), put.value());
            }
            if (change instanceof Batch.Remove gone) return new Entry(REMOVAL, gone.space(), gone.key(), Bytes.EMPTY);
            if (change instanceof Batch.PutRow row) return new Entry(ROW, 0, row.key(), row.value());
            if (change instanceof Batch.DeleteRow row) return new Entry(ROW_DELETION, 0, row.key(), Bytes.EMPTY);
            Batch.DeleteRows range = (Batch.DeleteRows) change;
            return new Entry(RANGE_DELETION, 0, range.from(), range.to());
        }

        long bytes() {
            return entryBytes(kind, key.length(), value.length());
        }
    }

    private LogFormat() {}

    static long address(int segment, int offset) {
        return (long) segment << 32 | offset;
    }

    static int segment(long address) {
        return (int) (address >>> 32);
    }

    static int offset(long address) {
        return (int) address;
    }

    static boolean isKey(int space, int keyBytes) {
        return space >= 0 && space < SPACES && keyBytes >= 0 && keyBytes <= MAX_KEY_BYTES;
    }

    static boolean isObject(byte kind) {
        return kind <= OBJECT_WITH_ROWS;
    }

    static boolean isRow(byte kind) {
        return kind >= ROW;
    }

    static long entryBytes(byte kind, long keyBytes, long valueBytes) {
        return ENTRY_HEADER_BYTES + keyBytes + valueBytes + (isObject(kind) ? OBJECT_TRAILER_BYTES : 0);
    }

    /** The size of the record for these changes, which must be within the limits. */
    static int recordBytes(List<Batch.Change> changes) {
        long total = RECORD_OVERHEAD;
        for (Batch.Change change : changes) {
            Entry entry = Entry.of(change);
            if (entry.space < 0 || entry.space >= SPACES) {
                throw new IllegalArgumentException("space %d is outside 0..%d".formatted(entry.space, SPACES - 1));
            }
            if (!isRow(entry.kind) && entry.key.length() > MAX_KEY_BYTES) {
                throw new IllegalArgumentException(
                        "a key of %d bytes exceeds the limit of %d".formatted(entry.key.length(), MAX_KEY_BYTES));
            }
            total += entry.bytes();
        }
        if (total > MAX_RECORD_BYTES) {
            throw new IllegalArgumentException(
                    "a batch of %d bytes exceeds the limit of %d".formatted(total, MAX_RECORD_BYTES));
        }
        return (int) total;
    }

    /** Covers the address, so that a value which holds a copy of a record is never taken for one. */
    static int headerCrc(long address, int bodyBytes, long synced) {
        return crc(ByteBuffer.allocate(20)
                .putLong(address)
                .putInt(bodyBytes)
                .putLong(synced)
                .flip());
    }

    static int crc(ByteBuffer bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
