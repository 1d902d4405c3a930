package dev.rondel.vnode.query;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The next results of a {@link Listing}. Only the last batch may be empty.
 *
 * @param continuation on the last batch of a full page: where the next page starts
 */
public record Hits(List<Hit> hits, boolean isLast, @Nullable Bytes continuation) {}
