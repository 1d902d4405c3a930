package dev.rondel.storage;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A {@link LogStore} for simulations. Its log has no threads, so the caller decides when it writes, syncs and compacts, and
 * the same calls leave the same log. Its disk can be filled, broken, damaged and cut off from power.
 */
public final class SteppedStore {
    private static final class PowerCut extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final class FaultyDisk extends Disk {
        boolean isFull;
        boolean failsSyncs;
        long bytesUntilCut = Long.MAX_VALUE;
        boolean keepsTheEnd;

        @Nullable
        Housekeeper housekeeper;

        @Override
        boolean isStepped() {
            return true;
        }

        @Override
        void takeOver(Housekeeper chores) {
            housekeeper = chores;
        }

        @Override
        void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
            bytesUntilCut -= bytes.remaining();
            if (bytesUntilCut >= 0) {
                super.write(file, bytes, offset);
                return;
            }
            int lost = (int) -bytesUntilCut;
            ByteBuffer kept = bytes.slice(keepsTheEnd ? lost : 0, bytes.remaining() - lost);
            long from = keepsTheEnd ? offset + lost : offset;
            // A preamble lies within one sector, and so is never torn.
            long tear = keepsTheEnd ? from : from + kept.remaining();
            if (tear >= CheckedFile.PREAMBLE_BYTES) super.write(file, kept, from);
            throw new PowerCut();
        }

        @Override
        void sync(FileChannel file) throws IOException {
            if (failsSyncs) throw new IOException("a simulated fault");
        }

        @Override
        long freeBytes(Path directory) {
            return isFull ? 0 : Long.MAX_VALUE;
        }
    }

    private final FaultyDisk disk = new FaultyDisk();
    private final LogStore store;
    private final Housekeeper housekeeper;
    private final Log log;

    public SteppedStore(Path directory, int segmentBytes, boolean isFull, Executor loop) throws IOException {
        disk.isFull = isFull;
        store = LogStore.open(
                directory, new StoreOptions(StoreOptions.Sync.ALWAYS, Duration.ZERO, segmentBytes), loop, disk);
        housekeeper = requireNonNull(disk.housekeeper);
        log = housekeeper.log;
    }

    public Store store() {
        return store;
    }

    /** Writes and syncs the records that are waiting. */
    public void sync() {
        log.writer.catchUp();
    }

    /** Does the compaction and scrubbing that are due. */
    public void keepHouse() throws IOException {
        log.space.check();
        try {
            while (housekeeper.step()) sync();
        } catch (IOException e) {
            if (!hasFailed()) throw e;
        }
        sync();
    }

    public void setFull(boolean full) {
        disk.isFull = full;
        log.space.check();
    }

    public void setFailing(boolean failing) {
        disk.failsSyncs = failing;
    }

    public boolean hasFailed() {
        return log.writer.hasFailed();
    }

    /**
     * Goes on writing, and then compacting, until the power fails after this many bytes. Of the write that it cuts,
     * either end may reach the disk.
     */
    public void crash(int bytes, boolean keepsTheEnd) throws IOException {
        disk.bytesUntilCut = bytes;
        disk.keepsTheEnd = keepsTheEnd;
        try {
            sync();
            if (bytes > 0) keepHouse();
        } catch (PowerCut cut) {
            // The files are now as the next start finds them.
        } finally {
            log.writer.halt();
            store.close();
        }
    }

    /** Flips a bit in the object's entry, if that is on the disk. */
    public void damage(int space, Bytes key) throws IOException {
        Location at = log.directory.get(space, key);
        if (at != null && at.address() < log.writer.synced())
            flip(log.segments.get(at.segment()), LogFormat.offset(at.address()) + at.bytes() / 2);
    }

    /** Flips a bit anywhere in the synced records. */
    public void damage(RandomGenerator random) throws IOException {
        List<Segment> segments = List.copyOf(log.segments.all());
        Segment segment = segments.get(random.nextInt(segments.size()));
        if (segment.length > CheckedFile.PREAMBLE_BYTES)
            flip(segment, random.nextInt(CheckedFile.PREAMBLE_BYTES, segment.length));
    }

    private static void flip(Segment segment, int offset) throws IOException {
        byte[] one = Disk.read(segment.file(), offset, 1);
        one[0] ^= 4;
        segment.file().write(ByteBuffer.wrap(one), offset);
    }
}
