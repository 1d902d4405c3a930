package dev.rondel.lab.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.lab.process.Patience;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.Limit;
import dev.rondel.tools.bench.Measurement;
import dev.rondel.tools.bench.Pace;
import dev.rondel.tools.bench.ProgressLine;
import dev.rondel.tools.bench.Verdict;
import dev.rondel.tools.bench.Workload;
import io.netty.channel.EventLoop;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A driver that also watches the servers: it warms them, measures them, and keeps count of what went wrong. */
final class Rig implements AutoCloseable {
    /** Above this share of its CPU in JIT compilers, a store is not yet warm. */
    static final double WARM_SHARE = 0.05;

    private static final int SETTLING_TRIES = 10;
    private static final Duration CHECK_PATIENCE = Duration.ofSeconds(15);

    /** Starts one operation. */
    interface Operation extends Supplier<CompletableFuture<?>> {}

    private final ProgressLine progress = new ProgressLine(new PrintWriter(System.err, true, UTF_8));
    private final String name;
    private final Driver driver;
    private final Map<String, Long> errors = new TreeMap<>();

    /** Checks are made with {@code inFlight} requests at once. */
    Rig(String name, int inFlight) {
        this.name = name;
        this.driver = new Driver(inFlight, line -> progress.accept(name + " " + line));
    }

    static Duration seconds(double seconds) {
        return Duration.ofNanos(Math.round(seconds * 1e9));
    }

    EventLoop loop() {
        return driver.loop();
    }

    void preload(Workload workload, Pace pace) {
        Verdict preload = driver.preload(workload, pace, Patience.LIMIT);
        if (!preload.passed()) throw new IllegalStateException("could not preload %s: %s".formatted(name, preload));
    }

    /**
     * Runs the operations in turn, each for a slice of time, until the compilers take under {@link #WARM_SHARE} of a
     * round or the deadline has passed. Gives their share of the last round.
     */
    double warm(
            List<ProcessHandle> servers,
            Collection<Operation> operations,
            Pace pace,
            Duration slice,
            Instant deadline) {
        double share;
        do {
            Usage before = Usage.of(servers);
            for (Operation operation : operations) run("warm-up", operation, pace, Limit.of(slice));
            share = Usage.of(servers).compilerShareSince(before);
            say(String.format(Locale.ROOT, "warming at %d in flight: compilers %.1f%%", pace.inFlight(), 100 * share));
        } while (share >= WARM_SHARE && Instant.now().isBefore(deadline));
        return share;
    }

    Measurement run(String label, Operation operation, Pace pace, Limit limit) {
        Measurement run = driver.run(label, operation, pace, limit);
        run.errors().forEach((kind, count) -> errors.merge(label + ": " + kind, count, Long::sum));
        return run;
    }

    /** Repeats a stretch of load until one has no error. Those before the last try are not held against the store. */
    void settle(String label, Operation operation, Pace pace, Limit stretch) {
        for (int tries = 1; tries < SETTLING_TRIES; tries++) {
            if (driver.run(label, operation, pace, stretch).failed() == 0) return;
        }
        run(label, operation, pace, stretch);
    }

    Sample sample(List<ProcessHandle> servers, String label, Operation operation, Pace pace, Limit limit) {
        Usage before = Usage.of(servers);
        Measurement run = run(label, operation, pace, limit);
        Usage after = Usage.of(servers);
        return new Sample(
                pace,
                run.elapsed(),
                run.latencyMicros(),
                after.cpuMicros() - before.cpuMicros(),
                after.compilerMicrosSince(before),
                after.privateBytes());
    }

    /** Prints the sample's figures, and gives them. */
    Figures report(String label, Sample sample) {
        Figures figures = sample.figures();
        Pace pace = sample.pace();
        say(String.format(
                Locale.ROOT,
                "%-30s %,9.0f/s %,9.1f us CPU  p50 %7.2f ms  p99 %7.2f ms  compilers %2.0f%%",
                label + (pace.isOpen() ? ", open loop" : ", %d in flight".formatted(pace.inFlight())),
                figures.perSecond(),
                figures.cpuMicros(),
                figures.p50Millis(),
                figures.p99Millis(),
                100 * figures.compilerShare()));
        return figures;
    }

    /** Reads back what was acknowledged. Gives what is wrong with it, and the errors since the last check. */
    List<String> check(Workload workload) {
        List<String> problems = new ArrayList<>();
        Verdict verdict = driver.check(workload, CHECK_PATIENCE);
        if (!verdict.passed())
            problems.add("%d of %d checks FAILED: %s".formatted(verdict.failed(), verdict.steps(), verdict.reasons()));
        errors.forEach((kind, count) -> problems.add("%d errors in %s".formatted(count, kind)));
        errors.clear();
        problems.forEach(this::say);
        return problems;
    }

    /** Prints a line that stays. */
    void say(String line) {
        progress.erase();
        System.out.println(name + " " + line);
    }

    @Override
    public void close() {
        driver.close();
        progress.erase();
    }
}
