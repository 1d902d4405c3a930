package dev.rondel.txn;

import java.util.List;

/**
 * The answer to a read.
 *
 * @param at the snapshot's time, which is the condition for a write that depends on these rows
 * @param rows in the order asked
 */
public record Reading(long at, List<Row> rows) {}
