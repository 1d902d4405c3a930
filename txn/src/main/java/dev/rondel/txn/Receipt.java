package dev.rondel.txn;

/** The answer to a write: the id that it ran under, and its outcome, which is never expired. */
public record Receipt(TxnId id, Outcome outcome) {}
