package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;
import java.util.zip.CRC32C;

/** Encodes consecutive records of one segment through a fixed buffer, so that no value is ever copied whole. */
final class RecordWriter {
    /** A batch and its place in the log. */
    record Pending(Segment segment, long address, int bytes, List<Batch.Change> changes) {
        long end() {
            return address + bytes;
        }
    }

    /** A checksum of all that is put in the buffer from some point on, taken in as few steps as can be. */
    private final class Sum {
        private final CRC32C crc = new CRC32C();
        private int from;

        void begin() {
            crc.reset();
            from = buffer.position();
        }

        int value() {
            crc.update(view.limit(buffer.position()).position(from));
            from = buffer.position();
            return (int) crc.getValue();
        }

        /** Called before the buffer is emptied. */
        void carryOver() {
            value();
            from = 0;
        }
    }

    private static final int PAGE_BYTES = 4096;
    private static final Bytes ZEROES = Bytes.wrap(new byte[PAGE_BYTES]);

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(512 << 10);
    private final ByteBuffer view = buffer.duplicate();
    private final Sum body = new Sum();
    private final Sum entry = new Sum();
    private final Disk disk;
    private long offset;

    RecordWriter(Disk disk) {
        this.disk = disk;
    }

    /** May be repeated after a failure: it writes the same bytes to the same place. */
    void write(List<Pending> records, long synced) throws IOException {
        FileChannel file = records.getFirst().segment.file();
        buffer.clear();
        offset = LogFormat.offset(records.getFirst().address);
        if (offset == CheckedFile.PREAMBLE_BYTES) {
            offset = 0;
            buffer.put(CheckedFile.preamble(CheckedFile.FORMAT_VERSION));
        }
        long start = offset;
        body.begin();
        entry.begin();
        for (Pending record : records) {
            int bodyBytes = record.bytes - LogFormat.RECORD_OVERHEAD;
            makeRoom(file, LogFormat.HEADER_BYTES);
            buffer.put(LogFormat.MARKER).putInt(bodyBytes).putLong(synced);
            buffer.putInt(LogFormat.headerCrc(record.address, bodyBytes, synced));
            body.begin();
            for (Batch.Change change : record.changes) putEntry(file, change);
            makeRoom(file, Integer.BYTES);
            buffer.putInt(body.value());
        }
        fillPage(file, start);
        drain(file);
    }

    /** To write only a part of a page that has left its cache, the system would first read the rest from the disk. */
    private void fillPage(FileChannel file, long start) throws IOException {
        long end = offset + buffer.position();
        if (Math.ceilDiv(end, PAGE_BYTES) > Math.ceilDiv(start, PAGE_BYTES))
            put(file, ZEROES.slice(0, Math.floorMod(-end, PAGE_BYTES)));
    }

    private void putEntry(FileChannel file, Batch.Change change) throws IOException {
        LogFormat.Entry fields = LogFormat.Entry.of(change);
        makeRoom(file, LogFormat.ENTRY_HEADER_BYTES);
        entry.begin();
        buffer.put(fields.kind()).putShort((short) fields.space());
        buffer.putInt(fields.key().length()).putInt(fields.value().length());
        put(file, fields.key());
        put(file, fields.value());
        if (change instanceof Batch.Put object) {
            makeRoom(file, LogFormat.OBJECT_TRAILER_BYTES);
            buffer.putLong(object.hash()).putInt(entry.value());
        }
    }

    private void put(FileChannel file, Bytes bytes) throws IOException {
        for (int at = bytes.copyTo(buffer, 0); at < bytes.length(); at = bytes.copyTo(buffer, at)) makeRoom(file, 1);
    }

    private void makeRoom(FileChannel file, int bytes) throws IOException {
        if (buffer.remaining() >= bytes) return;
        body.carryOver();
        entry.carryOver();
        drain(file);
    }

    private void drain(FileChannel file) throws IOException {
        int count = buffer.position();
        disk.write(file, buffer.flip(), offset);
        offset += count;
        buffer.clear();
    }
}
