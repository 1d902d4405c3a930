package dev.rondel.txn;

import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import org.jspecify.annotations.Nullable;

/**
 * What a transaction does to one key.
 *
 * @param value for a create or update in a type without a datatype
 * @param operation for a create or update in a type with a datatype
 * @param context limits the operation's removes to what an earlier read showed
 */
public record Op(
        Action action,
        Key key,
        @Nullable Content value,
        @Nullable Operation operation,
        @Nullable Bytes context) {
    /** The order is part of the data format. */
    public enum Action {
        /** Writes a key that must have no live value. */
        CREATE,
        /** Writes nothing, but needs the key unchanged, which prevents write skew. */
        HOLD,
        UPDATE,
        DELETE
    }

    public static Op create(Key key, Content value) {
        return new Op(Action.CREATE, key, value, null, null);
    }

    public static Op hold(Key key) {
        return new Op(Action.HOLD, key, null, null, null);
    }

    public static Op update(Key key, Content value) {
        return new Op(Action.UPDATE, key, value, null, null);
    }

    public static Op update(Key key, Operation operation, @Nullable Bytes context) {
        return new Op(Action.UPDATE, key, null, operation, context);
    }

    public static Op delete(Key key) {
        return new Op(Action.DELETE, key, null, null, null);
    }
}
