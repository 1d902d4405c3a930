package dev.rondel.tools.bench;

import java.time.Duration;

/** Says when a run has started its last operation. It is asked on the driver's loop. */
public interface Limit {
    boolean isReached(long started, long elapsedNanos);

    static Limit of(Duration duration) {
        long nanos = duration.toNanos();
        return (started, elapsedNanos) -> elapsedNanos >= nanos;
    }

    static Limit ofOperations(long count) {
        return (started, elapsedNanos) -> started >= count;
    }
}
