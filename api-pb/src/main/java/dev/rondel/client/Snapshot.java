package dev.rondel.client;

import java.util.List;

/**
 * Keys as they were at one time, in the order asked.
 *
 * @param time the condition for a write that depends on these rows
 */
public record Snapshot(long time, List<Row> rows) {}
