package dev.rondel.storage;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a zeroed segment ready, since overwriting syncs twice as fast as appending, and watches the free space. */
final class SpaceKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(SpaceKeeper.class);

    /** Linux caches the file in pieces of the size written, and each fsync walks the whole of its piece. */
    private static final int ZEROES_BYTES = 64 << 10;
    /** Synced in steps, so that an fsync of the log never queues behind a whole segment. */
    private static final int SYNC_STEP_BYTES = 512 << 10;

    /** A worn segment that no spare is made of by then goes, and the deleted data in it too. */
    private static final long WORN_NANOS = TimeUnit.SECONDS.toNanos(30);

    private static final long ROWS_RESERVE_BYTES = 128 << 20;
    private static final long CHECK_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    private final Layout layout;
    private final Disk disk;
    private final int segmentBytes;
    private final ByteBuffer zeroes = ByteBuffer.allocateDirect(ZEROES_BYTES);
    private final Worker worker = new Worker("rondel-log-space", this::run);
    private volatile boolean low;
    private volatile long wornAtNanos = System.nanoTime() - WORN_NANOS;

    SpaceKeeper(Layout layout, Disk disk, int segmentBytes) {
        this.layout = layout;
        this.disk = disk;
        this.segmentBytes = segmentBytes;
    }

    void start() {
        check();
        if (!disk.isStepped()) worker.start();
    }

    /** Whether only the reserve is left, which compaction and flushes need in order to free any space. */
    boolean isLow() {
        return low;
    }

    long reserveBytes() {
        return 2L * segmentBytes + ROWS_RESERVE_BYTES;
    }

    /** Creates the segment's file, from the spare if one is ready. */
    void create(Segment segment) throws IOException {
        if (Files.exists(layout.spare()) && !Files.exists(segment.path)) Files.move(layout.spare(), segment.path);
        segment.open();
        worker.wake();
    }

    /**
     * Takes a compacted segment's file to make the next spare of, if it can use one. Freeing blocks and finding new ones
     * holds up the log's fsyncs several times as long as writing over old ones. A file with a second name is someone's copy.
     */
    void offer(Path file) throws IOException {
        if (low
                || Files.exists(layout.worn())
                || !Files.getAttribute(file, "unix:nlink").equals(1)) return;
        wornAtNanos = System.nanoTime();
        Files.move(file, layout.worn());
    }

    void dropWorn() {
        try {
            Files.deleteIfExists(layout.worn());
        } catch (IOException e) {
            LOG.debug("Cannot delete {}", layout.worn(), e);
        }
    }

    private boolean isShort() {
        return disk.freeBytes(layout.root()) < reserveBytes();
    }

    private void run() {
        while (!worker.isStopping()) {
            check();
            LockSupport.parkNanos(CHECK_NANOS);
        }
    }

    void check() {
        boolean wasLow = low;
        if (isShort() || System.nanoTime() - wornAtNanos >= WORN_NANOS) dropWorn();
        low = isShort();
        if (low && !wasLow) LOG.error("The disk of {} is full; writes are refused until space is freed", layout.root());
        if (wasLow && !low) LOG.info("The disk of {} has space again", layout.root());
        if (low) return;
        try {
            if (Files.notExists(layout.spare())) {
                if (Files.exists(layout.worn())) Files.move(layout.worn(), draft(), REPLACE_EXISTING);
                zero(layout.spare(), segmentBytes);
            }
            if (Files.notExists(Ballast.path(layout))) zero(Ballast.path(layout), Ballast.bytes(segmentBytes));
        } catch (IOException e) {
            // The log can do without a spare, and reports the fault itself if it lasts.
            LOG.debug("Cannot prepare {}", layout.spare(), e);
        }
    }

    private Path draft() {
        return layout.log().resolve("spare.tmp");
    }

    private void zero(Path target, int bytes) throws IOException {
        Path draft = draft();
        try (FileChannel file = FileChannel.open(draft, CREATE, WRITE)) {
            file.truncate(bytes);
            for (int at = 0; at < bytes; at += ZEROES_BYTES) {
                if (worker.isStopping()) return;
                disk.write(file, zeroes.clear().limit(Math.min(ZEROES_BYTES, bytes - at)), at);
                if (at > 0 && at % SYNC_STEP_BYTES == 0) file.force(false);
            }
            file.force(false);
            Files.move(draft, target);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    void stop() {
        worker.stop();
    }
}
