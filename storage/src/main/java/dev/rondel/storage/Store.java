package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RowSource;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One node's data: <em>objects</em>, found by space and key, and ordered <em>rows</em>.
 *
 * <p>One thread, the node's loop, makes every call and runs every callback. A write is visible at once and durable
 * later. After a crash the store holds a prefix of the batches written, each whole, including all that were reported
 * durable. Reading rows throws {@link DamagedException} rather than return wrong bytes.
 */
public interface Store extends RowSource {
    /** The rows as they stood at one moment. */
    interface Snapshot extends RowSource, AutoCloseable {
        @Override
        void close();
    }

    /** Told once whether earlier writes are safe. */
    @FunctionalInterface
    interface Durability {
        void settled(boolean durable);
    }

    /**
     * The object's bytes, or null if there is none.
     *
     * @throws DamagedException if its record is damaged; the object is absent from then on
     */
    @Nullable
    Bytes get(int space, Bytes key);

    /** The hash stored with the object, or 0 if there is none. It never reads the log. */
    long hash(int space, Bytes key);

    /** About how many bytes {@link #get} would load, or 0 if there is no object. A store on disk does not read it. */
    default int size(int space, Bytes key) {
        Bytes object = get(space, key);
        return object == null ? 0 : object.length();
    }

    /** Visits the key and hash of each object in the space, in no order. The visitor must not write. */
    void forEachObject(int space, ObjLongConsumer<Bytes> visitor);

    Snapshot snapshot();

    /**
     * Applies the batch, all or nothing.
     *
     * @throws WriteRefusedException if the disk is full or has failed; nothing was applied
     */
    void write(Batch batch);

    /** Why a write that takes space would now be refused, or null if it would not. */
    default @Nullable String refusal() {
        return null;
    }

    /** Calls back, in order of asking and never within this call, once all writes so far are durable or lost. */
    void whenDurable(Durability callback);

    /** The same, but after an fsync even in a store that is set to report writes durable before theirs. */
    default void whenSynced(Durability callback) {
        whenDurable(callback);
    }

    /**
     * Checks all checksums in the background, slowly unless hurried, drops what is damaged, and then calls back. A
     * store without files calls back at once.
     */
    default void scrub(boolean hurry, Runnable done) {
        done.run();
    }

    /** Bytes that wait to be synced or that compaction is behind by: the measure of a disk that cannot keep up. */
    long backlogBytes();

    /** Rises whenever damage makes the store drop objects, so that what was derived from them can be rebuilt. */
    long damageCount();

    /**
     * Says that the writes so far record all that must be done about the damage which the store found as it opened. Until
     * then, each later opening counts that damage again.
     */
    default void damageNoted() {}
}
