package dev.rondel.txn;

import dev.rondel.vnode.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A transaction.
 *
 * @param id makes a resend safe. If null the server picks one, and itself tries again, under new ids, after a conflict.
 * @param condition the time since which the keys of updates, deletes and holds must be unchanged, however long ago; or
 *     {@link #UNCONDITIONAL}. It may be null only if every op is a create.
 */
public record Write(@Nullable TxnId id, @Nullable Long condition, List<Op> ops) {
    /** The condition of an ordinary put, delete or data type update, which takes effect whatever the key holds. */
    public static final long UNCONDITIONAL = Long.MAX_VALUE;

    public List<Key> keys() {
        return ops.stream().map(Op::key).toList();
    }
}
