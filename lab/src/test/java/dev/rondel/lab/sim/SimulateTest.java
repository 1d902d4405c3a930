package dev.rondel.lab.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SimulateTest {
    private static final int SEEDS = 300;
    private static final int SEEDS_ON_FILES = 6;

    @Test
    void theFirstSeedsPassAndMeetEveryFeatureAndFault() {
        Tally tally = new Tally();

        LongStream onFiles =
                seeds(mix -> mix.faults().containsAll(Fault.OF_FILES)).limit(SEEDS_ON_FILES);
        LongStream.concat(LongStream.range(0, SEEDS), onFiles).forEach(seed -> Simulate.run(seed, tally, line -> {}));

        assertThat(tally.of(Tally.Topic.FEATURES)).hasSameSizeAs(Feature.values());
        assertThat(tally.of(Tally.Topic.FAULTS)).hasSize(Fault.ALL.size() + Fault.OF_FILES.size());
        assertThat(tally.of(Tally.Topic.EVENTS).values()).allMatch(times -> times > 0);
    }

    /** Orphan rows and missing index rows after damage, and writes that a change of n_val overtook. */
    @ParameterizedTest
    @ValueSource(longs = {1_299, 6_508, 19_031, 77_976, 25_427, 72_630, 75_687})
    void seedsThatFoundRareFaultsPass(long seed) {
        assertThatCode(() -> traceOf(seed)).doesNotThrowAnyException();
    }

    @Test
    void aSeedReplaysIdentically() {
        List<Long> seeds = List.of(
                firstSeed(mix -> mix.features().size() == Feature.values().length && mix.size() >= 3),
                firstSeed(mix -> mix.faults().containsAll(Fault.OF_FILES)));

        for (long seed : seeds)
            assertThat(traceOf(seed))
                    .hasSizeGreaterThan(50)
                    .isEqualTo(traceOf(seed))
                    .isNotEqualTo(traceOf(seed + 1));
    }

    private static long firstSeed(Predicate<Mix> wanted) {
        return seeds(wanted).findFirst().orElseThrow();
    }

    private static LongStream seeds(Predicate<Mix> wanted) {
        return LongStream.iterate(0, seed -> seed + 1).filter(seed -> wanted.test(Mix.of(seed)));
    }

    private static List<String> traceOf(long seed) {
        List<String> trace = new ArrayList<>();
        Simulate.run(seed, new Tally(), trace::add);
        return trace;
    }
}
