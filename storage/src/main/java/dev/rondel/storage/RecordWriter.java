package dev.rondel.storage;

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

    private final ByteBuffer buffer = ByteBuffer.allocateDirect(512 << 10);
    private final ByteBuffer fields = ByteBuffer.allocate(LogFormat.HEADER_BYTES);
    private final CRC32C bodyCrc = new CRC32C();
    private final CRC32C entryCrc = new CRC32C();
    private final Disk disk;
    private long offset;

    RecordWriter(Disk disk) {
        this.disk = disk;
    }

    /** May be repeated after a failure: it writes the same bytes to the same place. */
    void write(List<Pending> records, long synced) throws IOException {
        FileChannel file = records.get(0).segment.file();
        buffer.clear();
        offset = LogFormat.offset(records.get(0).address);
        if (offset == CheckedFile.PREAMBLE_BYTES) {
            offset = 0;
            buffer.put(CheckedFile.preamble(CheckedFile.FORMAT_VERSION));
        }
        for (Pending record : records) {
            int bodyBytes = record.bytes - LogFormat.RECORD_OVERHEAD;
            int headerCrc = LogFormat.headerCrc(record.address, bodyBytes, synced);
            putFields(
                    file,
                    fields.put(LogFormat.MARKER)
                            .putInt(bodyBytes)
                            .putLong(synced)
                            .putInt(headerCrc));
            bodyCrc.reset();
            for (Batch.Change change : record.changes) putEntry(file, change);
            putFields(file, fields.putInt((int) bodyCrc.getValue()));
        }
        drain(file);
    }

    private void putEntry(FileChannel file, Batch.Change change) throws IOException {
        LogFormat.Entry entry = LogFormat.Entry.of(change);
        entryCrc.reset();
        fields.put(entry.kind()).putShort((short) entry.space());
        putFields(file, fields.putInt(entry.key().length()).putInt(entry.value().length()));
        put(file, entry.key().asBuffer());
        put(file, entry.value().asBuffer());
        if (change instanceof Batch.Put object) {
            putFields(file, fields.putLong(object.hash()));
            putFields(file, fields.putInt((int) entryCrc.getValue()));
        }
    }

    private void putFields(FileChannel file, ByteBuffer filled) throws IOException {
        try {
            put(file, filled.flip());
        } finally {
            filled.clear();
        }
    }

    private void put(FileChannel file, ByteBuffer source) throws IOException {
        int start = source.arrayOffset() + source.position();
        int end = start + source.remaining();
        byte[] array = source.array();
        bodyCrc.update(array, start, end - start);
        entryCrc.update(array, start, end - start);
        for (int at = start; at < end; ) {
            if (!buffer.hasRemaining()) drain(file);
            int count = Math.min(buffer.remaining(), end - at);
            buffer.put(array, at, count);
            at += count;
        }
    }

    private void drain(FileChannel file) throws IOException {
        int count = buffer.position();
        disk.write(file, buffer.flip(), offset);
        offset += count;
        buffer.clear();
    }
}
