package dev.rondel.client;

import org.jspecify.annotations.Nullable;

/** A point in the history of transactional keys: the present, a time in microseconds since 1970, or a dataset's. */
public record Moment(@Nullable Long time, @Nullable String dataset) {
    public static final Moment NOW = new Moment(null, null);

    public static Moment at(long micros) {
        return new Moment(micros, null);
    }

    public static Moment of(String dataset) {
        return new Moment(null, dataset);
    }
}
