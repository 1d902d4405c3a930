package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.fuzz.Target;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** The store's files, given right checksums. This is in the store's package to read them without opening RocksDB. */
public final class StoreTargets {
    private static final int SEGMENT_BYTES = 4096;

    private interface Reading {
        boolean isWhole() throws IOException;
    }

    private record FileTarget(Path path, Bytes seed, Consumer<ByteBuffer> seal, Reading reading) implements Target {
        FileTarget(Path path, Consumer<ByteBuffer> seal, Reading reading) throws IOException {
            this(path, Bytes.wrap(Files.readAllBytes(path)), seal, reading);
        }

        @Override
        public List<Bytes> seeds() {
            return List.of(seed);
        }

        @Override
        public boolean accepts(Bytes input) throws IOException {
            ByteBuffer bytes = ByteBuffer.wrap(input.toArray());
            seal.accept(bytes);
            Files.write(path, bytes.array());
            try {
                return reading.isWhole();
            } catch (IOException refused) {
                return Target.refused(path, refused);
            }
        }

        /** Each space that a key names gets a table. */
        @Override
        public long allowanceBytes() {
            return 64 << 20;
        }
    }

    private final Layout layout;
    private final long logEnd;

    private StoreTargets(Path directory) throws IOException {
        layout = new Layout(directory);
        try (LogStore store = LogStore.open(
                directory, new StoreOptions(StoreOptions.Sync.ALWAYS, Duration.ZERO, SEGMENT_BYTES), callback -> {})) {
            for (int space = 0; space < 2; space++) {
                Batch batch = new Batch();
                Bytes key = Bytes.utf8("key");
                batch.put(space, key, Bytes.utf8("value"), 1, space == 0);
                batch.remove(space, key.append(0));
                batch.putRow(key, key);
                batch.deleteRow(key);
                batch.deleteRows(key, key.prefixEnd());
                store.write(batch);
            }
        }
        try (Segment segment = segment();
                SegmentScan scan = new SegmentScan(segment)) {
            scan.summary().write(layout.hints(1));
            segment.file().truncate(scan.summary().length());
            logEnd = LogFormat.address(1, scan.summary().length());
        }
    }

    public static List<Target> all(Path directory) throws IOException {
        StoreTargets store = new StoreTargets(directory);
        Layout layout = store.layout;
        return List.of(
                new FileTarget(layout.segment(1), StoreTargets::sealRecords, store::scanSegment),
                new FileTarget(layout.hints(1), StoreTargets::sealWhole, () -> Summary.read(layout, 1) != null),
                new FileTarget(
                        layout.manifest(), StoreTargets::sealWhole, () -> Manifest.read(layout.manifest()) != null),
                new FileTarget(layout.keys(), StoreTargets::sealWhole, store::loadKeys));
    }

    private Segment segment() throws IOException {
        Segment segment = new Segment(1, layout.segment(1));
        segment.open();
        return segment;
    }

    /** Whatever a scan finds must make a hint file that reads back the same. */
    private boolean scanSegment() throws IOException {
        try (Segment segment = segment();
                SegmentScan scan = new SegmentScan(segment)) {
            CheckedFile.checkVersion(segment.path, segment.file());
            Summary summary = scan.summary();
            scan.replayRows(0, (changes, end) -> {});
            for (Hint hint : summary.hints()) if (hint.location() != null) segment.read(hint.key(), hint.location());
            summary.write(layout.hints(1));
            if (!summary.equals(Summary.read(layout, 1))) throw new AssertionError("the hints came back changed");
            return scan.damageEnd() == 0 && !summary.hints().isEmpty();
        }
    }

    private boolean loadKeys() throws IOException {
        try (Segments segments = new Segments(layout);
                KeyDirectory keys = new KeyDirectory(segments)) {
            segments.add(1).length = LogFormat.offset(logEnd);
            return keys.load(layout.keys(), logEnd);
        }
    }

    private static void sealWhole(ByteBuffer file) {
        int end = file.limit() - Integer.BYTES;
        if (end >= 0) file.putInt(end, LogFormat.crc(file.slice(0, end)));
    }

    private static void sealRecords(ByteBuffer file) {
        for (int at = CheckedFile.PREAMBLE_BYTES; at + LogFormat.RECORD_OVERHEAD <= file.limit(); ) {
            int length = file.getInt(at + 1);
            file.putInt(at + 13, LogFormat.headerCrc(LogFormat.address(1, at), length, file.getLong(at + 5)));
            if (length < 0 || length > file.limit() - at - LogFormat.RECORD_OVERHEAD) return;
            sealWhole(file.slice(at + LogFormat.HEADER_BYTES, length + Integer.BYTES));
            at += LogFormat.RECORD_OVERHEAD + length;
        }
    }
}
