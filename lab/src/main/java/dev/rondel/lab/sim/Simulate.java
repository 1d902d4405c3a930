package dev.rondel.lab.sim;

import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs seeds of the simulator: {@code lab/simulate FIRST [COUNT]}. One seed alone also prints its trace. */
public final class Simulate {
    private Simulate() {}

    public static void main(String[] args) {
        if (args.length < 1 || args.length > 2 || !Stream.of(args).allMatch(arg -> arg.matches("\\d{1,18}"))) {
            System.err.println("Usage: lab/simulate FIRST_SEED [COUNT]");
            System.exit(2);
        }
        long first = Long.parseLong(args[0]);
        long count = args.length > 1 ? Long.parseLong(args[1]) : 1;
        long failed = 0;
        for (long seed = first; seed < first + count; seed++) {
            try {
                run(seed, count == 1 ? System.out::println : line -> {});
            } catch (AssertionError failure) {
                failed++;
                failure.printStackTrace(System.out);
            }
        }
        System.out.printf("%d of %d seeds failed%n", failed, count);
        System.exit(failed == 0 ? 0 : 1);
    }

    /** Passes on each line of the trace, whether or not the seed fails. */
    static void run(long seed, Consumer<String> trace) {
        Scenario scenario = new Scenario(seed);
        try {
            scenario.run();
        } catch (AssertionError | RuntimeException failure) {
            throw new AssertionError("Seed %d failed. Replay it with: lab/simulate %d".formatted(seed, seed), failure);
        } finally {
            scenario.trace().forEach(trace);
        }
    }
}
