package dev.rondel.lab.sim;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.process.Checkout;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.storage.SteppedStore;
import dev.rondel.storage.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The production store, with its log, recovery, compaction and RocksDB, in files that are kept in memory if they can be. */
final class FileMedium implements Medium {
    private static final Path TMPFS = Path.of("/dev/shm");
    private static final long HOUSEKEEPING_MILLIS = 250;

    /** Small, so that a short run fills and compacts several. */
    private static final int SEGMENT_BYTES = 8 << 10;

    private interface FileWork {
        void run() throws IOException;
    }

    private record Run(SteppedStore stepped, SimLoop loop) {}

    private final Path root;
    private final Path directory;
    private @Nullable Run run;
    private boolean isFull;

    FileMedium() {
        try {
            root = Files.createTempDirectory(
                    Files.isWritable(TMPFS) ? TMPFS : Path.of(System.getProperty("java.io.tmpdir")), "rondel-sim");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        directory = root.resolve("data");
    }

    private SteppedStore stepped() {
        return requireNonNull(run, "the node is down").stepped;
    }

    @Override
    public Store store() {
        return stepped().store();
    }

    @Override
    public void open(SimLoop loop) {
        attempt(() -> run = new Run(new SteppedStore(directory, SEGMENT_BYTES, isFull, loop), loop));
        loop.every(HOUSEKEEPING_MILLIS, () -> attempt(stepped()::keepHouse));
    }

    /** In a turn of its own, as the store would only log what the callback throws, and runs callbacks as it stops. */
    @Override
    public void whenSettled(boolean needsFsync, Store.Durability callback) {
        SimLoop loop = requireNonNull(run).loop;
        Store.Durability later = isDurable -> loop.execute(() -> callback.settled(isDurable));
        if (needsFsync) store().whenSynced(later);
        else store().whenDurable(later);
    }

    @Override
    public void sync() {
        stepped().sync();
    }

    @Override
    public void setFull(boolean full) {
        isFull = full;
        if (run != null) stepped().setFull(full);
    }

    @Override
    public void setFailing(boolean failing) {
        if (run != null) stepped().setFailing(failing);
    }

    @Override
    public boolean hasFailed() {
        return run != null && stepped().hasFailed();
    }

    @Override
    public boolean mayHoldDurably(int space, Bytes key) {
        return run == null || store().hash(space, key) != 0;
    }

    /** Bytes, with some to spare so that a crash may also cut into a compaction. */
    @Override
    public int unsynced() {
        return run == null ? 0 : (int) store().backlogBytes() * 2 + 200;
    }

    @Override
    public void crash(int kept) {
        Run ended = requireNonNull(run);
        run = null;
        attempt(() -> ended.stepped.crash(kept, ended.loop.random().nextBoolean()));
    }

    @Override
    public void damage(int space, Bytes key) {
        attempt(() -> stepped().damage(space, key));
    }

    /** Flips a bit anywhere in the log. */
    void rot() {
        attempt(() -> stepped().damage(requireNonNull(run).loop.random()));
    }

    /** Deletes one of the store's files or directories. */
    void lose(String name) {
        delete(directory.resolve(name));
    }

    @Override
    public void wipe() {
        delete(directory);
    }

    @Override
    public Runnable copy() {
        Path copy = root.resolve("copy");
        copy(directory, copy);
        return () -> copy(copy, directory);
    }

    private static void copy(Path from, Path to) {
        delete(to);
        for (Path file : tree(from)) attempt(() -> Files.copy(file, to.resolve(from.relativize(file))));
    }

    /** Removes all its files, for good. */
    void discard() {
        try {
            if (run != null) crash(0);
        } finally {
            delete(root);
        }
    }

    private static void delete(Path top) {
        attempt(() -> Checkout.delete(top));
    }

    /** Parents first. */
    private static List<Path> tree(Path top) {
        List<Path> files = new ArrayList<>();
        attempt(() -> {
            if (Files.notExists(top)) return;
            try (Stream<Path> all = Files.walk(top)) {
                all.forEach(files::add);
            }
        });
        return files;
    }

    private static void attempt(FileWork work) {
        try {
            work.run();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
