package dev.rondel.server;

import dev.rondel.ring.Loop;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;

/**
 * Keeps garbage from filling the heap. Large values outlive young collections, and the parallel collector leaves them
 * until its old generation is full, by when the process has taken all the memory that it may. Other collectors need no
 * such help, and get none.
 */
final class HeapSweeper {
    private static final long PERIOD_MILLIS = 100;

    private final MemoryPoolMXBean old;
    private long liveBytes;

    private HeapSweeper(MemoryPoolMXBean old) {
        this.old = old;
    }

    static void start(Loop loop) {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("PS Old Gen")) loop.every(PERIOD_MILLIS, new HeapSweeper(pool)::sweepIfDue);
        }
    }

    private void sweepIfDue() {
        MemoryUsage usage = old.getUsage();
        liveBytes = Math.min(liveBytes, usage.getUsed());
        if (usage.getUsed() < liveBytes + usage.getMax() / 8) return;
        System.gc();
        liveBytes = old.getUsage().getUsed();
    }
}
