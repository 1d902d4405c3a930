package dev.rondel.lab.sim;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.storage.MemoryStore;
import dev.rondel.storage.Store;
import java.util.ArrayList;
import java.util.List;

/** A {@link MemoryStore}, which is what most simulations can afford. */
final class MemoryMedium implements Medium {
    private final List<Store.Durability> waiting = new ArrayList<>();

    /** Zero, unless writes are reported durable before their fsync. */
    private final long intervalMillis;

    private MemoryStore memory = new MemoryStore();
    private boolean isFsyncWanted;
    private boolean isFailing;
    private boolean hasFailed;

    MemoryMedium(long intervalMillis) {
        this.intervalMillis = intervalMillis;
    }

    @Override
    public MemoryStore store() {
        return memory;
    }

    @Override
    public void open(SimLoop loop) {
        if (intervalMillis > 0) loop.every(intervalMillis, this::fsync);
    }

    @Override
    public void whenSettled(boolean needsFsync, Store.Durability callback) {
        isFsyncWanted |= needsFsync;
        waiting.add(callback);
    }

    @Override
    public void sync() {
        if (isFsyncWanted || intervalMillis == 0) fsync();
        List<Store.Durability> due = List.copyOf(waiting);
        waiting.clear();
        due.forEach(callback -> callback.settled(!hasFailed));
    }

    private void fsync() {
        isFsyncWanted = false;
        hasFailed |= isFailing;
        if (!hasFailed) memory.sync();
    }

    @Override
    public void setFull(boolean full) {
        memory.setFull(full);
    }

    @Override
    public void setFailing(boolean failing) {
        isFailing = failing;
    }

    @Override
    public boolean hasFailed() {
        return hasFailed;
    }

    @Override
    public boolean mayHoldDurably(int space, Bytes key) {
        return memory.holdsDurably(space, key);
    }

    @Override
    public int unsynced() {
        return memory.unsyncedBatches();
    }

    @Override
    public void crash(int kept) {
        memory.crash(kept);
        waiting.clear();
        isFailing &= !hasFailed;
        hasFailed = false;
    }

    @Override
    public void damage(int space, Bytes key) {
        memory.damage(space, key);
    }

    @Override
    public void wipe() {
        memory = new MemoryStore();
    }

    @Override
    public Runnable copy() {
        MemoryStore copy = memory.copy();
        return () -> replaceWith(copy);
    }

    void replaceWith(MemoryStore backup) {
        memory = backup.copy();
    }
}
