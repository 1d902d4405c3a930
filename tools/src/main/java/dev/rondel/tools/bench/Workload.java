package dev.rondel.tools.bench;

import java.util.BitSet;
import java.util.Collections;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;

/**
 * Makes requests and remembers which were acknowledged. A {@link Driver} calls it on its loop, where the futures must
 * also complete. A future fails if its request did or if the answer was wrong.
 */
public interface Workload {
    /** Numbered steps, each of which is safe to repeat. */
    record Steps(BitSet numbers, IntFunction<CompletableFuture<?>> step) {
        public static final Steps NONE = upTo(0, CompletableFuture::completedFuture);

        public static Steps upTo(int count, IntFunction<CompletableFuture<?>> step) {
            BitSet numbers = new BitSet(count);
            numbers.set(0, count);
            return new Steps(numbers, step);
        }
    }

    /** The writes that must be in place before the first operation. */
    default Steps preload() {
        return Steps.NONE;
    }

    /** Starts one operation. */
    CompletableFuture<?> next();

    /** Called between the warm-up and the measured run. */
    default void resetFigures() {}

    /** What it has counted besides operations, by name. */
    default SortedMap<String, Long> figures() {
        return Collections.emptySortedMap();
    }

    /** The reads that confirm everything acknowledged so far. */
    Steps checks();
}
