package dev.rondel.txn;

/** How a transaction ended. */
public sealed interface Outcome {
    record Committed(long time) implements Outcome {}

    /**
     * Nothing of it was or ever will be seen. Its id is spent.
     *
     * @param op for a stale write or a collision, the index of an op that caused it; otherwise 0
     * @param time the time of the version that stood in that op's way; otherwise 0
     */
    record Aborted(Cause cause, int op, long time) implements Outcome {}

    /** Too few replicas answered. Resend the write, or ask for its status. */
    record Unknown() implements Outcome {}

    /** The id is older than the longest history, so its outcome is no longer told. */
    record Expired() implements Outcome {}

    /** The order is part of the data format. */
    enum Cause {
        /** A key has changed since the condition. */
        STALE,
        /** A key to create has a live value. */
        COLLISION,
        /** An older transaction was writing one of the keys. */
        CONFLICT,
        /** Too few replicas of a key answered. */
        UNAVAILABLE,
        /** It was settled first: by a status request, or by a replica that had waited too long for it. */
        ABANDONED
    }
}
