package dev.rondel.lab.sim;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs seeds of the simulator: {@code lab/simulate FIRST [COUNT]}. One seed alone also prints its trace. */
public final class Simulate {
    private static final int SEEDS_PER_PROGRESS_LINE = 1_000;

    private Simulate() {}

    public static void main(String[] args) {
        if (args.length < 1 || args.length > 2 || !Stream.of(args).allMatch(arg -> arg.matches("\\d{1,18}"))) {
            System.err.println("Usage: lab/simulate FIRST_SEED [COUNT]");
            System.exit(2);
        }
        long first = Long.parseLong(args[0]);
        long count = args.length > 1 ? Long.parseLong(args[1]) : 1;
        Tally tally = new Tally();
        List<Long> failed = new ArrayList<>();
        for (long done = 1; done <= count; done++) {
            long seed = first + done - 1;
            try {
                run(seed, tally, count == 1 ? System.out::println : _ -> {});
            } catch (AssertionError failure) {
                failed.add(seed);
                if (count == 1) failure.printStackTrace(System.out);
                else System.out.println(failure.getMessage());
            }
            if (done % SEEDS_PER_PROGRESS_LINE == 0) {
                Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO);
                System.out.printf("Up to seed %d: %d failed, %d s of CPU%n", seed, failed.size(), cpu.toSeconds());
            }
        }
        if (count > 1) tally.print(System.out);
        System.out.printf("%d of %d seeds failed%s%n", failed.size(), count, failed.isEmpty() ? "" : ": " + failed);
        System.exit(failed.isEmpty() ? 0 : 1);
    }

    /** Passes on each line of the trace, whether or not the seed fails. */
    static void run(long seed, Tally tally, Consumer<String> trace) {
        Scenario scenario = new Scenario(seed, tally);
        try (scenario) {
            scenario.run();
        } catch (AssertionError | RuntimeException failure) {
            Throwable cause = rootOf(failure);
            throw new AssertionError(
                    "Seed %d failed (replay it with lab/simulate %d): %s".formatted(seed, seed, cause), failure);
        } finally {
            scenario.trace().forEach(trace);
        }
    }

    static Throwable rootOf(Throwable failure) {
        return failure.getCause() == null ? failure : rootOf(failure.getCause());
    }
}
