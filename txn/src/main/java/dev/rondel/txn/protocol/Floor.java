package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.storage.Batch;
import dev.rondel.storage.Store;

/**
 * One time that is at or above every read this node has served and every commit it has seen. Commits that it votes for
 * land above it. A bound on it is stored ahead of need, so that few reads wait for the disk, and a restart begins there.
 */
final class Floor {
    private static final long LEASE_MICROS = 1_000_000;

    private final Store store;
    private long time;
    private long leased;
    private long durablyLeased;

    Floor(Store store) {
        this.store = store;
        Bytes stored = store.row(Table.FLOOR);
        time = stored == null ? 0 : new Decoder(stored).varint();
        leased = time;
    }

    long time() {
        return time;
    }

    /** Rows written after this are durable only together with the new floor. */
    void raise(long to) {
        if (to > time && to > leased - LEASE_MICROS / 2) lease(to + LEASE_MICROS);
        time = Math.max(time, to);
    }

    /** Whether a crash now would leave the floor at or above the time. */
    boolean isDurableAt(long at) {
        return at <= durablyLeased;
    }

    /** Stores the bound again, after rows may have been lost. */
    void renew() {
        lease(leased);
    }

    private void lease(long bound) {
        Batch batch = new Batch();
        batch.putRow(Table.FLOOR, new Encoder().varint(bound).toBytes());
        store.write(batch);
        leased = bound;
        store.whenSynced(durable -> {
            if (durable) durablyLeased = bound;
        });
    }
}
