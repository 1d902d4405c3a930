package dev.rondel.lab.overload;

import dev.rondel.lab.overload.Crowd.Counts;
import dev.rondel.lab.overload.Crowd.Shape;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Overloads one node of a cluster, and compares what it still serves with the best that it serves to like clients. */
@Command(name = "lab/overload", mixinStandardHelpOptions = true)
public final class Overload implements Callable<Integer> {
    private static final long SAMPLE_MILLIS = 200;
    private static final int MOST_RECOVERY_SAMPLES = 25;
    private static final int ROUNDS = 2;
    private static final double GOAL = 0.8;

    /** Loads that a node serves in full, as fast as it can. */
    @SuppressWarnings("ImmutableEnumChecker") // Nothing changes the requests.
    private enum Baseline {
        PIPELINED(Shape.flatOut(8, 64), Requests.mixed(10_000)),
        UNPIPELINED(Shape.flatOut(256, 1), PIPELINED.requests),
        ONE_KEY(Shape.flatOut(256, 2), Requests.mixed(1)),
        ONE_TXN_KEY(Shape.flatOut(4, 1), Requests.transactionalPut());

        final Shape shape;
        final List<byte[]> requests;

        Baseline(Shape shape, List<byte[]> requests) {
            this.shape = shape;
            this.requests = requests;
        }
    }

    enum Scenario {
        FLOOD(Baseline.PIPELINED),
        CONNECTIONS(Baseline.UNPIPELINED),
        STALLED(Baseline.PIPELINED),
        HOT_KEY(Baseline.ONE_KEY),
        HOT_TXN_KEY(Baseline.ONE_TXN_KEY);

        private final Baseline baseline;

        Scenario(Baseline baseline) {
            this.baseline = baseline;
        }

        private Shape shape(double best) {
            return switch (this) {
                case FLOOD -> new Shape(500, 128, 10 * best);
                case HOT_KEY -> new Shape(4000, 16, 10 * best);
                case CONNECTIONS -> Shape.flatOut(10_000, 1);
                case STALLED -> baseline.shape;
                case HOT_TXN_KEY -> new Shape(500, 8, 10 * best);
            };
        }
    }

    private record Run(Counts counts, double seconds, double cpuSeconds, long peakMegabytes) {
        static final Run NONE = new Run(new Counts(0, 0, 0), 0, 0, 0);

        Run plus(Run other) {
            return new Run(
                    counts.plus(other.counts),
                    seconds + other.seconds,
                    cpuSeconds + other.cpuSeconds,
                    Math.max(peakMegabytes, other.peakMegabytes));
        }

        double perSecond() {
            return counts.served() / seconds;
        }

        double perCpuSecond() {
            return counts.served() / cpuSeconds;
        }
    }

    @Parameters(description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
    List<Scenario> scenarios = List.of(Scenario.values());

    @Option(names = "--nodes", description = "The cluster's size. All clients use its first node. Default: 1.")
    int nodes = 1;

    @Option(names = "--seconds", description = "How long each of the two overloads is measured. Default: 10.")
    int seconds = 10;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Overload())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        try (Cluster cluster = Cluster.dev("overload", nodes)) {
            Vitals vitals = new Vitals(cluster);
            Stallers.prepare(cluster.node(1));
            // The JIT takes this long to compile the usual paths, and those of overload.
            run(vitals, Baseline.PIPELINED.shape, Baseline.PIPELINED.requests, 8 + 4 * nodes);
            for (Scenario scenario : scenarios) {
                Run usual = run(vitals, scenario.baseline.shape, scenario.baseline.requests, 2 * nodes);
                overload(vitals, scenario, usual.perSecond(), 2 * nodes);
            }
            print(
                    "%-12s %9s %9s %6s %8s %9s %7s %7s %9s",
                    "scenario", "best/s", "served/s", "share", "by CPU", "refused/s", "failed", "RSS MB", "recovery");
            for (Scenario scenario : scenarios) measure(vitals, scenario);
            print(
                    "The node closed %d stalled connections, and never ran out of memory.",
                    cluster.node(1).stat("stalled_connections_closed_total"));
        }
        return 0;
    }

    private void measure(Vitals vitals, Scenario scenario) throws IOException, InterruptedException {
        NodeProcess node = vitals.cluster().node(1);
        Baseline baseline = scenario.baseline;
        // They take turns, so that the machine's moods fall on both alike.
        Run usual = run(vitals, baseline.shape, baseline.requests, seconds / 2);
        Run overloaded = Run.NONE;
        double recovery = 0;
        for (int round = 0; round < ROUNDS; round++) {
            overloaded = overloaded.plus(overload(vitals, scenario, usual.perSecond(), seconds));
            recovery = Math.max(recovery, recover(node, baseline, usual.perSecond()));
            usual = usual.plus(run(vitals, baseline.shape, baseline.requests, seconds / 2));
        }
        vitals.requireSound();
        print(
                "%-12s %,9.0f %,9.0f %5.0f%% %7.0f%% %,9.0f %7d %7d %7.1f s",
                scenario.name().toLowerCase(Locale.ROOT),
                usual.perSecond(),
                overloaded.perSecond(),
                100 * overloaded.perSecond() / usual.perSecond(),
                100 * overloaded.perCpuSecond() / usual.perCpuSecond(),
                overloaded.counts.refused() / overloaded.seconds,
                overloaded.counts.failed(),
                overloaded.peakMegabytes,
                recovery);
    }

    private static Run overload(Vitals vitals, Scenario scenario, double best, int seconds)
            throws IOException, InterruptedException {
        try (Stallers _ =
                scenario == Scenario.STALLED ? new Stallers(vitals.cluster().node(1)) : null) {
            return run(vitals, scenario.shape(best), scenario.baseline.requests, seconds);
        }
    }

    private static Run run(Vitals vitals, Shape shape, List<byte[]> requests, int seconds)
            throws IOException, InterruptedException {
        try (Crowd crowd = new Crowd(vitals.cluster().node(1).pb(), shape, requests)) {
            Counts start = crowd.counts();
            double startCpu = vitals.cpuSeconds();
            long startNanos = System.nanoTime();
            long peak = 0;
            while (secondsSince(startNanos) < seconds) {
                Thread.sleep(SAMPLE_MILLIS);
                peak = Math.max(peak, vitals.residentMegabytes());
            }
            return new Run(crowd.counts().since(start), secondsSince(startNanos), vitals.cpuSeconds() - startCpu, peak);
        }
    }

    /** The seconds until the usual load has been served for one sample at nearly its former rate, with no error. */
    private static double recover(NodeProcess node, Baseline baseline, double formerRate) throws InterruptedException {
        long startNanos = System.nanoTime();
        try (Crowd crowd = new Crowd(node.pb(), baseline.shape, baseline.requests)) {
            for (int sample = 0; sample < MOST_RECOVERY_SAMPLES; sample++) {
                Counts start = crowd.counts();
                long sampleNanos = System.nanoTime();
                Thread.sleep(SAMPLE_MILLIS);
                Counts counts = crowd.counts().since(start);
                boolean isFast = counts.served() / secondsSince(sampleNanos) >= GOAL * formerRate;
                if (isFast && counts.refused() + counts.failed() == 0) return secondsSince(startNanos);
            }
        }
        return Double.POSITIVE_INFINITY;
    }

    private static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static void print(String format, Object... values) {
        System.out.println(String.format(Locale.ROOT, format, values));
    }
}
