package dev.rondel.vnode;

import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.query.Queries;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replicated reads and writes. Calls are made on the loop, and each is answered once, on the loop, perhaps within the
 * call. Contexts (for objects, vclocks) are opaque, and equal exactly when they stand for the same updates.
 */
public interface Database {
    /** Reads an object's siblings. For a data type it tells only whether there is one, and its context. */
    void get(Key key, ReadOptions options, Reply<StoredObject> reply);

    /** Reads all or part of a data type. */
    void fetch(Key key, Kind kind, Selection selection, ReadOptions options, Reply<Page> reply);

    /**
     * Stores a sibling, or a tombstone, in place of those that the vclock covers, under the bucket's rule for
     * siblings. The reply is a context that includes the write: pass it as {@code atLeast} to read the result.
     */
    void put(Key key, Content content, @Nullable Bytes vclock, WriteOptions options, Reply<Bytes> reply);

    /** Updates a data type, all or nothing; {@link Operation.Clear} deletes it. The reply is as for a put. */
    void update(
            Key key, Kind kind, Operation operation, @Nullable Bytes context, WriteOptions options, Reply<Bytes> reply);

    /** The nodes that a write to the key would now go to. */
    List<Replica> preflist(Key key, int nVal);

    /** This node's unfinished handoffs and ownership transfers. */
    List<Transfer> transfers();

    Queries queries();

    Counts counts();

    /** A place in a preference list. */
    record Replica(int partition, NodeId node, boolean primary) {}

    /**
     * Data that this node owes another.
     *
     * @param type {@code hinted} or {@code ownership}
     * @param keysLeft an estimate
     * @param waitingFor why it is not running, or null if it is
     */
    record Transfer(
            String type,
            NodeId target,
            long keysLeft,
            @Nullable String waitingFor) {}
}
