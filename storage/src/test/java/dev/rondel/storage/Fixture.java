package dev.rondel.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A log store with tiny segments that a test can crash, restart and damage. */
final class Fixture implements AutoCloseable {
    static final StoreOptions SMALL = new StoreOptions(StoreOptions.Sync.ALWAYS, Duration.ZERO, 4096);
    static final Bytes LAST = Bytes.wrap(new byte[] {-1, -1});

    interface Meddling {
        void apply(Layout layout) throws IOException;
    }

    final TestLoop loop = new TestLoop();
    private final Path parent;
    private final StoreOptions options;
    private Disk disk;
    Layout layout;
    LogStore store;

    Fixture(Path parent) throws IOException {
        this(parent, SMALL, new Disk());
    }

    Fixture(Path parent, StoreOptions options, Disk disk) throws IOException {
        this.parent = parent;
        this.options = options;
        this.disk = disk;
        layout = new Layout(Files.createTempDirectory(parent, "store"));
        store = LogStore.open(layout.root(), options, loop, disk);
    }

    static Bytes bytes(String text) {
        return Bytes.utf8(text);
    }

    static Batch batch(Consumer<Batch> changes) {
        Batch batch = new Batch();
        changes.accept(batch);
        return batch;
    }

    static List<String> rows(RowSource source, Bytes from, Bytes to, boolean reverse) {
        List<String> rows = new ArrayList<>();
        try (Cursor cursor = source.scan(from, to, reverse)) {
            while (cursor.next()) rows.add(cursor.key() + "=" + cursor.value());
        }
        return rows;
    }

    static List<String> rows(RowSource source) {
        return rows(source, Bytes.EMPTY, LAST, false);
    }

    void write(Consumer<Batch> changes) {
        store.write(batch(changes));
    }

    void put(String key, String value) {
        write(batch -> batch.put(0, bytes(key), bytes(value), 1, false));
    }

    /** Stores an object, and one row of the same key and value that it owns. */
    void putWithRow(String key, String value) {
        write(batch -> {
            batch.put(0, bytes(key), bytes(value), 1, true);
            batch.putRow(bytes(key), bytes(value));
        });
    }

    String get(String key) {
        Bytes value = store.get(0, bytes(key));
        return value == null ? null : value.toUtf8();
    }

    boolean awaitDurable() {
        CompletableFuture<Boolean> durable = new CompletableFuture<>();
        store.whenDurable(durable::complete);
        return await(durable);
    }

    void sync() {
        assertThat(awaitDurable()).isTrue();
    }

    void compact() {
        await(store.compactNow());
    }

    private <T> T await(CompletableFuture<T> future) {
        loop.runUntil(future::isDone);
        return future.join();
    }

    void restart(Meddling whileStopped) throws IOException {
        store.close();
        reopen(whileStopped);
    }

    /** Goes on with a copy of the files as they are now, which is what a killed process leaves. */
    void crash(Meddling whileStopped) throws IOException {
        Layout copy = null;
        while (copy == null) copy = tryCopy();
        store.close();
        layout = copy;
        reopen(whileStopped);
    }

    void crash() throws IOException {
        crash(layout -> {});
    }

    private void reopen(Meddling whileStopped) throws IOException {
        whileStopped.apply(layout);
        disk = new Disk();
        store = LogStore.open(layout.root(), options, loop, disk);
    }

    /** Background threads go on meanwhile, so a copy counts only if the files still match it afterwards. */
    private Layout tryCopy() throws IOException {
        Path copy = Files.createTempDirectory(parent, "crashed");
        try {
            List<Path> files = files(layout.root());
            for (Path file : files) {
                Files.createDirectories(copy.resolve(file).getParent());
                Files.copy(layout.root().resolve(file), copy.resolve(file));
            }
            for (Path file : files)
                if (Files.mismatch(layout.root().resolve(file), copy.resolve(file)) >= 0) return null;
            return files.equals(files(layout.root())) ? new Layout(copy) : null;
        } catch (NoSuchFileException | UncheckedIOException vanished) {
            return null;
        }
    }

    static boolean hasHints(Layout layout) {
        return Stream.of(layout.log().toFile().list()).anyMatch(name -> name.endsWith(".hint"));
    }

    /** The files under the directory, relative to it. */
    static List<Path> files(Path root) throws IOException {
        try (Stream<Path> all = Files.walk(root)) {
            return all.filter(Files::isRegularFile)
                    .map(root::relativize)
                    .sorted()
                    .toList();
        }
    }

    /** Flips a bit in the first copy of the text in the log, and returns that segment's number. */
    static int flip(Layout layout, String text) throws IOException {
        for (int id : layout.segmentIds()) {
            int at = Files.readString(layout.segment(id), ISO_8859_1).indexOf(text);
            if (at < 0) continue;
            flip(layout.segment(id), at);
            return id;
        }
        throw new AssertionError(text + " is not in the log");
    }

    static void flip(Path path, long offset) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.seek(offset);
            int old = file.read();
            file.seek(offset);
            file.write(old ^ 4);
        }
    }

    @Override
    public void close() throws IOException {
        store.close();
    }
}
