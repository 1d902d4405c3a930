package dev.rondel.lab.txn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.history.History;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class HistoryTest {
    /** Node 0 coordinates. */
    static List<List<Integer>> victims() {
        return List.of(List.of(0), List.of(1), List.of(0, 1, 2));
    }

    @ParameterizedTest
    @MethodSource("victims")
    void aCrashAtAnyStepLeavesNoAnomalies(List<Integer> victims) {
        History history = new HistoryRun(1, 3).crashingAtEveryStep(victims);
        assertThat(history.check()).isEmpty();
        assertThat(history.commits()).isPositive();
    }
}
