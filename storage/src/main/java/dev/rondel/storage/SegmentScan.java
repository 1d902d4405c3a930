package dev.rondel.storage;

import static dev.rondel.storage.LogFormat.ENTRY_HEADER_BYTES;
import static dev.rondel.storage.LogFormat.HEADER_BYTES;
import static dev.rondel.storage.LogFormat.RECORD_OVERHEAD;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import net.openhft.chronicle.core.io.IOTools;
import org.jspecify.annotations.Nullable;

/**
 * Finds a segment's intact records.
 *
 * <p>Unreadable bytes are damage if they are known to have been synced: by the segment's length, or by a later record,
 * each of which says how far the log was synced when it was written. Otherwise they are a torn tail, and they and all
 * that follows were never reported durable.
 */
final class SegmentScan implements AutoCloseable {
    interface RowsVisitor {
        void visit(List<Batch.Change> changes, long recordEnd) throws IOException;
    }

    private interface EntryVisitor {
        void visit(byte kind, int offset, int bytes);
    }

    private final int id;
    private final ByteBuffer bytes;
    private final List<Integer> records = new ArrayList<>();
    private int length = CheckedFile.PREAMBLE_BYTES;
    private long damageEnd;

    SegmentScan(Segment segment) throws IOException {
        id = segment.id;
        bytes = segment.file()
                .map(FileChannel.MapMode.READ_ONLY, 0, segment.file().size());
        List<Integer> intact = new ArrayList<>();
        long synced = segment.end();
        for (int at = nextRecord(length); at >= 0; at = nextRecord(endOf(at))) {
            intact.add(at);
            synced = Math.max(synced, bytes.getLong(at + 5));
        }
        for (int at : intact) {
            if (at > length) {
                if (address(length) >= synced) break;
                damageEnd = address(at);
            }
            records.add(at);
            length = endOf(at);
        }
        if (address(length) < synced) {
            damageEnd = synced;
            length = LogFormat.offset(synced);
        }
    }

    /** How far the log was synced when the segment was begun, or 0 if that cannot be read. */
    static long syncedBefore(Segment segment) throws IOException {
        int first = CheckedFile.PREAMBLE_BYTES;
        if (segment.file().size() < first + HEADER_BYTES) return 0;
        ByteBuffer start = ByteBuffer.wrap(Disk.read(segment.file(), 0, first + HEADER_BYTES));
        return isHeader(start, segment.id, first) ? start.getLong(first + 5) : 0;
    }

    /** The address after the last damaged stretch, or 0 if there is none. */
    long damageEnd() {
        return damageEnd;
    }

    Summary summary() {
        // Only a key's last entry matters, and a segment may hold a million entries of a few keys.
        record Name(int space, Bytes key) {}
        Map<Name, Hint> hints = LinkedHashMap.newLinkedHashMap(records.size());
        long[] rowsEnd = {damageEnd};
        for (int record : records) {
            forEachEntry(record, (kind, at, size) -> {
                if (LogFormat.isRow(kind)) {
                    rowsEnd[0] = Math.max(rowsEnd[0], address(endOf(record)));
                    return;
                }
                Hint hint = new Hint(bytes.getShort(at + 1), key(at), location(kind, at, size));
                hints.put(new Name(hint.space(), hint.key()), hint);
            });
        }
        return new Summary(length, rowsEnd[0], List.copyOf(hints.values()));
    }

    /** Visits the changes to rows in each record that ends after the address. */
    void replayRows(long after, RowsVisitor visitor) throws IOException {
        for (int record : records) {
            long end = address(endOf(record));
            if (end <= after) continue;
            Batch rows = new Batch();
            forEachEntry(record, (kind, at, size) -> {
                switch (kind) {
                    case LogFormat.ROW -> rows.putRow(key(at), value(at));
                    case LogFormat.ROW_DELETION -> rows.deleteRow(key(at));
                    case LogFormat.RANGE_DELETION -> rows.deleteRows(key(at), value(at));
                    default -> {}
                }
            });
            if (!rows.isEmpty()) visitor.visit(rows.changes(), end);
        }
    }

    private void forEachEntry(int record, EntryVisitor visitor) {
        int end = endOf(record) - Integer.BYTES;
        for (int at = record + HEADER_BYTES; at < end; ) {
            int size = (int) LogFormat.entryBytes(bytes.get(at), keyBytes(at), valueBytes(at));
            visitor.visit(bytes.get(at), at, size);
            at += size;
        }
    }

    private @Nullable Location location(byte kind, int entry, int size) {
        if (!LogFormat.isObject(kind)) return null;
        long hash = bytes.getLong(entry + size - LogFormat.OBJECT_TRAILER_BYTES);
        return new Location(address(entry), size, hash, kind == LogFormat.OBJECT_WITH_ROWS);
    }

    private int keyBytes(int entry) {
        return bytes.getInt(entry + 3);
    }

    private int valueBytes(int entry) {
        return bytes.getInt(entry + 7);
    }

    private Bytes key(int entry) {
        return copy(entry + ENTRY_HEADER_BYTES, keyBytes(entry));
    }

    private Bytes value(int entry) {
        return copy(entry + ENTRY_HEADER_BYTES + keyBytes(entry), valueBytes(entry));
    }

    private Bytes copy(int offset, int count) {
        byte[] copy = new byte[count];
        bytes.get(offset, copy);
        return Bytes.wrap(copy);
    }

    /** The offset of the first intact record at or after this one, or -1. */
    private int nextRecord(int from) {
        int at = from;
        while (at <= bytes.limit() - RECORD_OVERHEAD) {
            if (isRecord(at)) return at;
            at += bytes.getLong(at) == 0 ? Long.BYTES : 1;
        }
        return -1;
    }

    private boolean isRecord(int at) {
        if (!isHeader(bytes, id, at)) return false;
        int bodyBytes = bytes.getInt(at + 1);
        int body = at + HEADER_BYTES;
        return bodyBytes >= 0
                && bodyBytes <= bytes.limit() - at - RECORD_OVERHEAD
                && LogFormat.crc(bytes.slice(body, bodyBytes)) == bytes.getInt(body + bodyBytes)
                && holdsEntries(body, body + bodyBytes);
    }

    /** A checksum shows only that the bytes are as they were written, not that they can be followed. */
    private boolean holdsEntries(int from, int to) {
        long at = from;
        while (at + ENTRY_HEADER_BYTES <= to) {
            int entry = (int) at;
            byte kind = bytes.get(entry);
            if (kind < LogFormat.OBJECT || kind > LogFormat.RANGE_DELETION) return false;
            if (keyBytes(entry) < 0 || valueBytes(entry) < 0) return false;
            if (!LogFormat.isRow(kind) && !LogFormat.isKey(bytes.getShort(entry + 1), keyBytes(entry))) return false;
            at += LogFormat.entryBytes(kind, keyBytes(entry), valueBytes(entry));
        }
        return at == to;
    }

    private static boolean isHeader(ByteBuffer bytes, int id, int at) {
        if (bytes.get(at) != LogFormat.MARKER) return false;
        long address = LogFormat.address(id, at);
        long synced = bytes.getLong(at + 5);
        return synced <= address
                && LogFormat.offset(synced) >= 0
                && bytes.getInt(at + 13) == LogFormat.headerCrc(address, bytes.getInt(at + 1), synced);
    }

    private int endOf(int record) {
        return record + RECORD_OVERHEAD + bytes.getInt(record + 1);
    }

    private long address(int offset) {
        return LogFormat.address(id, offset);
    }

    @Override
    public void close() {
        IOTools.clean(bytes);
    }
}
