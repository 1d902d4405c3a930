package dev.rondel.vnode.query;

import dev.rondel.crdt.codec.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Which of a search's results are wanted.
 *
 * @param continuation from the page before
 * @param timeoutMillis for all of them together; 0 for none
 */
public record Window(@Nullable Slice slice, @Nullable Bytes continuation, long maxResults, long timeoutMillis) {
    public static final long UNLIMITED = Long.MAX_VALUE;

    public static Window all(long timeoutMillis) {
        return new Window(null, null, UNLIMITED, timeoutMillis);
    }
}
