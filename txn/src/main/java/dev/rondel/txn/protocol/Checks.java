package dev.rondel.txn.protocol;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.ClusterState;
import dev.rondel.txn.Op;
import dev.rondel.txn.Transactions;
import dev.rondel.txn.TxnId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.protocol.FailedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The refusals, each of which names its cause. They are thrown as {@link FailedException}. */
final class Checks {
    private Checks() {}

    static FailedException refusal(String cause) {
        return new FailedException(Failure.of(Failure.Reason.REFUSED, cause));
    }

    /** Runs work that either throws a refusal or takes on the duty to answer. */
    static void guarded(Reply<?> reply, Runnable work) {
        try {
            work.run();
        } catch (FailedException refusal) {
            reply.failed(refusal.failure());
        }
    }

    static BucketProps transactional(BucketId bucket, ClusterState state) {
        BucketProps props = state.props(bucket);
        if (props == null) {
            throw new FailedException(
                    Failure.of(Failure.Reason.UNKNOWN_TYPE, "No bucket-type named '" + bucket.type() + "'"));
        }
        if (!props.isTransactional()) {
            throw refusal("the bucket type '%s' is not transactional; use one created with transactional = true"
                    .formatted(bucket.type()));
        }
        return props;
    }

    /** The keys' addresses, if they are few enough, all different and all transactional. */
    static List<Bytes> addresses(List<Key> keys, ClusterState state) {
        if (keys.isEmpty()) throw refusal("no keys are named; name at least one");
        if (keys.size() > Transactions.MAX_KEYS) {
            throw refusal(
                    "too many keys: %d are named, and the limit is %d".formatted(keys.size(), Transactions.MAX_KEYS));
        }
        Set<Bytes> addresses = new LinkedHashSet<>();
        for (Key key : keys) {
            if (!addresses.add(Address.of(key, state)))
                throw refusal("repeated key: '%s' of %s is named twice".formatted(key.name(), key.bucket()));
        }
        return List.copyOf(addresses);
    }

    static void shape(Op op, BucketProps props) {
        boolean needsValue = op.action() == Op.Action.CREATE || op.action() == Op.Action.UPDATE;
        boolean isDataType = props.dataType() != null;
        if ((op.value() != null) == (needsValue && !isDataType)
                && (op.operation() != null) == (needsValue && isDataType)) return;
        String takes = !needsValue ? "no value" : isDataType ? "a data type operation" : "a value";
        throw refusal("the %s of '%s' in %s takes %s"
                .formatted(
                        op.action().name().toLowerCase(Locale.ROOT),
                        op.key().name(),
                        op.key().bucket(),
                        takes));
    }

    static void writeSize(long bytes) {
        if (bytes <= Transactions.MAX_WRITE_BYTES) return;
        throw refusal("too many bytes: the keys and values of one write may add up to %d MiB"
                .formatted(Transactions.MAX_WRITE_BYTES >> 20));
    }

    static void readSize(long bytes) {
        if (bytes <= Transactions.MAX_READ_BYTES) return;
        throw refusal("too many bytes: the values of one read may add up to %d MiB"
                .formatted(Transactions.MAX_READ_BYTES >> 20));
    }

    static FailedException tooOld(BucketId bucket, BucketProps props, long time) {
        return refusal("the time %d is too old: %s keeps %d s of history, and no dataset pins it"
                .formatted(time, bucket, props.historySeconds()));
    }

    static FailedException expired(TxnId id) {
        return refusal("the id %s is too old: it has expired, and what became of any earlier send is no longer told"
                .formatted(id));
    }
}
