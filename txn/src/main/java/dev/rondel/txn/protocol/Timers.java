package dev.rondel.txn.protocol;

import dev.rondel.ring.Loop;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Delays, all kept by one tick. */
final class Timers {
    static final long TICK_MILLIS = 20;

    private final Loop loop;
    private final NavigableMap<Long, List<Runnable>> due = new TreeMap<>();

    Timers(Loop loop) {
        this.loop = loop;
        loop.every(TICK_MILLIS, this::tick);
    }

    /** Runs the task at the first tick after the delay. */
    void after(long millis, Runnable task) {
        due.computeIfAbsent(loop.nowMillis() + millis + 1, time -> new ArrayList<>())
                .add(task);
    }

    private void tick() {
        while (!due.isEmpty() && due.firstKey() <= loop.nowMillis())
            due.pollFirstEntry().getValue().forEach(loop::execute);
    }
}
