package dev.rondel.lab.history;

/** Something in a history that transactions promise cannot happen. */
public record Anomaly(Kind kind, String evidence) {
    public enum Kind {
        /** One id was reported with two different outcomes. */
        TWO_OUTCOMES,
        /** A key shows a write that was reported aborted. */
        ABORTED_READ,
        /** A key shows a write twice, or one that was never sent to it. */
        GARBAGE,
        /** Two reads of a key show different orders of its writes, as after a lost update. */
        FORK,
        /** No serial order explains these transactions. */
        CYCLE,
        /** A read lacks a write of its key that was acknowledged, or read, before it began. */
        STALE_READ,
        /** A read lacks a commit at or before its snapshot's time, or shows a later one. */
        WRONG_SNAPSHOT,
        /** A ledger does not add up to zero. */
        WRONG_TOTAL
    }
}
