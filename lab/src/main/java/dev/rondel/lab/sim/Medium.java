package dev.rondel.lab.sim;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.sim.SimLoop;
import dev.rondel.storage.Store;

/** What a {@link SimDisk} keeps its data in. It outlives the node's runs. */
interface Medium {
    /** The store of the present run. */
    Store store();

    void open(SimLoop loop);

    /** Calls back as the store would, once a {@link #sync} has settled all writes so far. */
    void whenSettled(boolean needsFsync, Store.Durability callback);

    void sync();

    void setFull(boolean full);

    /** While it is set, syncs fail. After one has, nothing is durable and writes are refused, until the next run. */
    void setFailing(boolean failing);

    boolean hasFailed();

    /** False only if a crash now could leave it without the object. */
    boolean mayHoldDurably(int space, Bytes key);

    /** How much a crash could lose, in the medium's own unit. */
    int unsynced();

    /** Ends the run, keeping only the first so much of what is unsynced. */
    void crash(int kept);

    /** Damages the object's record. */
    void damage(int space, Bytes key);

    /** Empties it. This and what follows are for when no run is under way. */
    void wipe();

    /** Takes a copy, and gives the way to put it back. */
    Runnable copy();
}
