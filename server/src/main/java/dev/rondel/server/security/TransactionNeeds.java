package dev.rondel.server.security;

import dev.rondel.config.BucketId;
import dev.rondel.txn.Op;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Key;
import java.util.List;

/** A transaction needs, on the bucket of each key, what the same act would need outside one. */
public final class TransactionNeeds {
    /** An id names no bucket. */
    public static final Need STATUS = Need.somewhere(Permission.PUT);

    private TransactionNeeds() {}

    public static Need read(List<Key> keys) {
        return Need.each(keys, key -> Need.on(Permission.GET, key.bucket()));
    }

    public static Need write(Write write) {
        return Need.each(
                write.ops(), op -> Need.on(permissionFor(op.action()), op.key().bucket()));
    }

    public static Need scan(BucketId bucket) {
        return Need.on(Permission.LIST_KEYS, bucket).and(Need.on(Permission.GET, bucket));
    }

    private static Permission permissionFor(Op.Action action) {
        return switch (action) {
            case CREATE, UPDATE -> Permission.PUT;
            case HOLD -> Permission.GET;
            case DELETE -> Permission.DELETE;
        };
    }
}
