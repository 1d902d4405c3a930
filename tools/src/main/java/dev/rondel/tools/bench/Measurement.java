package dev.rondel.tools.bench;

import java.time.Duration;
import java.util.SortedMap;
import org.HdrHistogram.Histogram;

/**
 * The outcome of a timed run.
 *
 * @param latencyMicros one value for each operation that succeeded
 * @param errors the number of failed operations, by kind
 */
public record Measurement(Duration elapsed, Histogram latencyMicros, SortedMap<String, Long> errors) {
    public long succeeded() {
        return latencyMicros.getTotalCount();
    }

    public long failed() {
        return errors.values().stream().mapToLong(Long::longValue).sum();
    }

    public double seconds() {
        return elapsed.toNanos() / 1e9;
    }

    public double perSecond() {
        return succeeded() / seconds();
    }

    public double latencyMillis(double percentile) {
        return latencyMicros.getValueAtPercentile(percentile) / 1e3;
    }
}
