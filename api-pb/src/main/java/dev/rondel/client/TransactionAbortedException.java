package dev.rondel.client;

import dev.rondel.pb.TxnOutcomeResp.Cause;

/** A transaction was aborted. None of its writes will ever be seen. */
public final class TransactionAbortedException extends RondelException {
    private static final long serialVersionUID = 1;

    private final Cause reason;

    TransactionAbortedException(Cause reason, String key) {
        super("the transaction was aborted: " + explain(reason, key), null);
        this.reason = reason;
    }

    public Cause reason() {
        return reason;
    }

    private static String explain(Cause reason, String key) {
        return switch (reason) {
            case STALE -> key + " has changed since it was read";
            case COLLISION -> key + " already has a value";
            case CONFLICT -> "another was using one of its keys";
            case UNAVAILABLE -> "too few replicas answered";
            case ABANDONED -> "it was not finished in time";
        };
    }
}
