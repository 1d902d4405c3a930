package dev.rondel.lab.process;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How long to wait for real processes: far more than they need, even on a busy machine. */
public final class Patience {
    public static final Duration LIMIT = Duration.ofSeconds(Long.getLong("rondel.patience.seconds", 90));

    private Patience() {}

    public static ConditionFactory await(String goal) {
        return Awaitility.await(goal)
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .atMost(LIMIT)
                .dontCatchUncaughtExceptions();
    }
}
