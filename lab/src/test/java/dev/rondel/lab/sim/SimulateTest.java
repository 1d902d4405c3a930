package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SimulateTest {
    private static final Duration BUDGET = Duration.ofSeconds(25);

    @Test
    void seedsPassUntilTheTimeIsUp() {
        long end = System.nanoTime() + BUDGET.toNanos();
        for (long seed = 0; System.nanoTime() < end; seed++) Simulate.run(seed, line -> {});
    }

    @Test
    void aSeedReplaysIdentically() {
        assertThat(traceOf(7)).hasSizeGreaterThan(100).isEqualTo(traceOf(7)).isNotEqualTo(traceOf(8));
    }

    private static List<String> traceOf(long seed) {
        List<String> trace = new ArrayList<>();
        Simulate.run(seed, trace::add);
        return trace;
    }
}
