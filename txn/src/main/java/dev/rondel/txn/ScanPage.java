package dev.rondel.txn;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a scan.
 *
 * @param until the snapshot's time, the same on every page
 * @param continuation null on the last page only. Any page may be short, or empty.
 */
public record ScanPage(long until, List<Row> rows, @Nullable Bytes continuation) {}
