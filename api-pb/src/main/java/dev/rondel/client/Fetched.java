package dev.rondel.client;

import java.util.function.Function;

/**
 * What a read of a data type found. An absent key reads as empty, or zero.
 *
 * @param context for the reference's {@code after}
 */
public record Fetched<V>(V value, boolean isFound, Context context) {
    <W> Fetched<W> map(Function<V, W> view) {
        return new Fetched<>(view.apply(value), isFound, context);
    }
}
