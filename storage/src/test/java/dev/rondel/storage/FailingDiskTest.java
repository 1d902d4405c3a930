package dev.rondel.storage;

import static dev.rondel.storage.Fixture.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class FailingDiskTest {
    private static final class FailingDisk extends Disk {
        volatile boolean nearlyFull;
        volatile boolean full;
        volatile boolean failNextSync;
        volatile BooleanSupplier isAnswering = () -> true;

        @Override
        void write(FileChannel file, ByteBuffer bytes, long offset) throws IOException {
            boolean fails = full;
            if (fails) bytes.limit(bytes.limit() / 2);
            super.write(file, bytes, offset);
            if (fails) throw new IOException("No space left on device");
        }

        @Override
        void sync(FileChannel file) throws IOException {
            while (!isAnswering.getAsBoolean()) LockSupport.parkNanos(1_000_000);
            if (failNextSync) {
                failNextSync = false;
                throw new IOException("Input/output error");
            }
            super.sync(file);
        }

        @Override
        long freeBytes(Path directory) {
            return nearlyFull ? 1 << 20 : Long.MAX_VALUE;
        }
    }

    private final FailingDisk disk = new FailingDisk();
    private Fixture node;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        node = new Fixture(directory, Fixture.SMALL, disk);
        node.putWithRow("safe", "v");
        node.sync();
    }

    @AfterEach
    void close() throws IOException {
        node.close();
    }

    private boolean takesWrites() {
        try {
            node.put("probe", "v");
            return true;
        } catch (WriteRefusedException e) {
            return false;
        }
    }

    @Test
    void aNearlyFullDiskTakesOnlyRemovalsUntilSpaceIsFreed() {
        disk.nearlyFull = true;
        node.loop.runUntil(() -> !takesWrites());
        assertThatThrownBy(() -> node.putWithRow("refused", "v")).hasMessageContaining("the disk is full");
        assertThat(node.store.row(bytes("refused"))).isNull();
        node.write(batch -> batch.remove(0, bytes("probe")));
        node.compact();
        assertThat(node.get("safe")).isEqualTo("v");
        disk.nearlyFull = false;
        node.loop.runUntil(this::takesWrites);
        node.sync();
    }

    @Test
    void aWriteCaughtByAFullDiskIsAcknowledgedOnlyOnceSpaceIsFreed() throws IOException {
        disk.full = true;
        node.put("caught", "v");
        List<Boolean> outcomes = new ArrayList<>();
        node.store.whenDurable(outcomes::add);
        node.loop.runUntil(() -> !takesWrites());
        assertThat(outcomes).isEmpty();
        assertThat(node.get("safe")).isEqualTo("v");
        disk.full = false;
        node.sync();
        assertThat(outcomes).containsExactly(true);
        assertThat(takesWrites()).isTrue();
        node.crash();
        assertThat(node.get("caught")).isEqualTo("v");
        assertThat(node.store.damageCount()).isZero();
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anFsyncThatStallsAndThenFailsLeavesTheStoreReadable() {
        Thread loop = Thread.currentThread();
        AtomicInteger filled = new AtomicInteger();
        // Each row fills a memtable, and RocksDB stalls the fifth until one is flushed.
        disk.isAnswering = () -> filled.get() >= 4
                && Stream.of(loop.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().equals("org.rocksdb.RocksDB"));
        disk.failNextSync = true;
        Bytes row = Bytes.wrap(new byte[17 << 20]);

        assertThatThrownBy(() -> {
                    for (; filled.get() < 8; filled.incrementAndGet())
                        node.write(batch -> batch.putRow(bytes("row" + filled), row));
                })
                .isInstanceOf(WriteRefusedException.class);
        assertThat(node.awaitDurable()).isFalse();
        try (Store.Snapshot snapshot = node.store.snapshot()) {
            assertThat(snapshot.row(bytes("safe"))).isEqualTo(bytes("v"));
        }
    }

    @Test
    void aFailedFsyncNeverBecomesASuccessAndItsRowsNeverReachTheDisk() throws IOException {
        disk.failNextSync = true;
        // More than a memtable holds, so that RocksDB wants to flush.
        node.write(batch -> batch.putRow(bytes("lost"), Bytes.wrap(new byte[20 << 20])));
        try {
            node.putWithRow("safe", "lost");
        } catch (WriteRefusedException e) {
            assertThat(e).hasMessageContaining("the disk has failed");
        }
        assertThat(node.awaitDurable()).isFalse();
        assertThat(node.awaitDurable()).isFalse();
        assertThat(takesWrites()).isFalse();
        node.restart(layout -> {});
        assertThat(Fixture.rows(node.store)).containsExactly("safe=v");
        assertThat(node.get("safe")).isEqualTo("v");
        assertThat(node.store.damageCount()).isZero();
    }
}
