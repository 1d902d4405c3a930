package dev.rondel.txn;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import java.util.List;

/**
 * Reads and writes of transactional bucket types. Calls are made on the loop, and each is answered once, on the loop,
 * perhaps within the call. Times are microseconds since 1970.
 *
 * <p>A request that is wrong in itself or past a limit fails as {@code REFUSED}, with a message that names the cause;
 * one that names a missing type fails as {@code UNKNOWN_TYPE}. Any may fail as {@code UNAVAILABLE} or {@code TIMEOUT}.
 */
public interface Transactions {
    /** The most keys that one read or write may name. */
    int MAX_KEYS = 1_000;

    /** The most that the keys and values of one write may add up to. */
    int MAX_WRITE_BYTES = 16 << 20;

    /** The most that the values of one read may add up to. */
    int MAX_READ_BYTES = 64 << 20;

    /** How far ahead of the cluster's clock a time or an id may be. */
    long MAX_AHEAD_MICROS = 5 * 60 * 1_000_000L;

    /** Each key's newest version at or before the moment. Later commits of those keys land above it. */
    void read(Moment at, List<Key> keys, long timeoutMillis, Reply<Reading> reply);

    /**
     * Writes all or nothing. A failure means that this call wrote nothing; once it may have, the reply is an outcome.
     * A data type's operation can also fail as {@code NOT_PRESENT} or {@code BAD_CONTEXT}.
     */
    void write(Write write, long timeoutMillis, Reply<Receipt> reply);

    /** Settles the transaction: one that is undecided, or was never sent, is aborted for good. */
    void status(TxnId id, long timeoutMillis, Reply<Outcome> reply);

    void scan(Scan scan, long timeoutMillis, Reply<ScanPage> reply);

    /** In name order. */
    List<Dataset> datasets();

    /** Pins the buckets' versions at a moment, which must be within their history. */
    void createDataset(String name, List<BucketId> buckets, Moment at, Reply<Dataset> reply);

    void deleteDataset(String name, Reply<Done> reply);

    /**
     * Picks a time that includes every commit acknowledged so far, and closes it: each commit at or before it is then
     * applied on every reachable replica that had prepared it, and no more can land there. A backup calls this, takes its
     * checkpoints, and gives the time to {@code Archive.export}.
     */
    void seal(long timeoutMillis, Reply<Long> reply);

    /** Begins a restore, into a cluster that runs no transactions yet: enters the datasets, and expires older ids. */
    void beginRestore(long time, List<Dataset> datasets, Reply<Done> reply);

    /**
     * Stores some records from {@code Archive.export}, a few megabytes at a time, on a majority of their replicas. Their
     * types must be active. Order and repeats do not matter.
     */
    void restore(List<Bytes> records, long timeoutMillis, Reply<Done> reply);
}
