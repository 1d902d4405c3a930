package dev.rondel.lab.sim;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Runs seeds until one fails, for {@code lab/catch-bugs}: {@code COUNT [NEED]...}. A need is a trait, feature or fault
 * as a trace names it, and seeds that lack one are passed over.
 */
public final class FirstFailure {
    private static final int CAUGHT = 3;
    private static final long SEEDS_CONSIDERED = 1_000_000;
    private static final int MAX_LINE = 160;

    private FirstFailure() {}

    public static void main(String[] args) {
        List<String> needs = Stream.of(args).skip(1).map(String::strip).toList();
        Iterable<Long> seeds = LongStream.range(0, SEEDS_CONSIDERED)
                .filter(seed -> choicesOf(Mix.of(seed)).containsAll(needs))
                .limit(Long.parseLong(args[0]))::iterator;
        int runs = 0;
        for (long seed : seeds) {
            runs++;
            try {
                Simulate.run(seed, new Tally(), _ -> {});
            } catch (AssertionError failure) {
                failure.printStackTrace(System.out);
                String check =
                        String.valueOf(Simulate.rootOf(failure).getMessage()).replaceAll("\\s+", " ");
                System.out.printf("Seed %d (run %d): %." + MAX_LINE + "s%n", seed, runs, check);
                System.exit(CAUGHT);
            }
        }
        System.out.printf("Not caught in %d runs.%n", runs);
        System.exit(0);
    }

    private static List<String> choicesOf(Mix mix) {
        List<String> choices = new ArrayList<>(mix.traits());
        mix.features().forEach(feature -> choices.add(feature.word()));
        mix.faults().forEach(fault -> choices.add(fault.name()));
        return choices;
    }
}
