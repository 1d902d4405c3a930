package dev.rondel.lab.compare;

import static java.util.Objects.requireNonNull;

import dev.rondel.lab.compare.Results.Result;
import dev.rondel.lab.compare.Results.Session;
import dev.rondel.lab.process.Checkout;
import dev.rondel.tools.bench.Limit;
import dev.rondel.tools.bench.Pace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Gives the stores, in turns, the same load from the same driver. {@code lab/compare} builds and runs it. */
@Command(
        name = "lab/compare",
        showDefaultValues = true,
        sortOptions = false,
        description =
                "Measure three nodes each of Cassandra, etcd and Rondel on loopback, and write the tables and plots."
                        + " The exit code is 1 if a store, a check or an operation failed.")
public final class Compare implements Callable<Integer> {
    /** A machine's speed drifts, so each store's throughput is taken in this many turns, between those of the others. */
    private static final int TURNS = 4;

    /** The share of {@code --seconds} that a store runs unmeasured after each pause. */
    private static final double SETTLING = 1.0 / 12;

    private static final int OPEN_LOOP_IN_FLIGHT = 256;

    @Option(names = "--stores", split = ",", paramLabel = "NAME", description = "Which to run.")
    List<Store> stores = new ArrayList<>(List.of(Store.values()));

    @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "Which to run.")
    List<Job> jobs = new ArrayList<>(List.of(Job.values()));

    @Option(
            names = "--seconds",
            description = "How long to measure each throughput. The other stretches follow from it.")
    double seconds = 6;

    @Option(names = "--warm-up-limit", paramLabel = "SECONDS", description = "The longest to warm each store.")
    int warmUpLimit = 600;

    @Option(names = "--in-flight", description = "Requests under way at once, for throughput.")
    int inFlight = 64;

    @Option(names = "--rate", description = "Operations a second, for latency at a fixed arrival rate.")
    int rate = 500;

    @Option(names = "--value-size", description = "Bytes in each object.")
    int valueSize = 1024;

    @Option(
            names = "--keys",
            description = "Keys, accounts or records in a workload, and entries in a large set or map.")
    int keys = 10_000;

    @Option(
            names = "--results",
            paramLabel = "DIR",
            description = "Keeps the latest result of each store and workload.")
    Path resultsDirectory = Checkout.resolve("lab/target/compare");

    @Option(names = "--report-only", description = "Measure nothing, and write the page from the saved results.")
    boolean reportOnly;

    @Mixin
    CommonOptions common = new CommonOptions();

    private boolean failed;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Compare()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        common.requireAtLeast("--seconds", seconds, 0.1);
        common.requireAtLeast("--in-flight", inFlight, 1);
        common.requireAtLeast("--rate", rate, 1);
        common.requireAtLeast("--value-size", valueSize, Integer.BYTES);
        common.requireAtLeast("--keys", keys, 2);
        Results results = new Results(resultsDirectory);
        if (!reportOnly) measure(results);
        System.out.println(new ComparisonPage(results, common.page).write());
        return failed ? 1 : 0;
    }

    private void measure(Results results) throws IOException {
        Map<Entrant, Session> entrants = new LinkedHashMap<>();
        try {
            for (Store store : Store.values()) {
                if (!stores.contains(store)) continue;
                Entrant entrant = new Entrant(store, jobs, inFlight, keys, valueSize);

                entrants.put(
                        entrant,
                        entrant.warm(description(), Pace.closed(inFlight), Rig.seconds(seconds / 6), warmUpLimit));
            }
            for (Entrant entrant : entrants.keySet()) entrant.freeze();
            for (Job job : Job.values()) {
                List<Entrant> able = entrants.keySet().stream()
                        .filter(entrant -> entrant.does(job))
                        .toList();
                for (var top : takeTurns(able, job).entrySet()) {
                    Entrant entrant = top.getKey();
                    Result peer = entrant.store == Store.RONDEL
                            ? results.ofFasterPeer(job).orElse(null)
                            : null;
                    Result result = finish(entrant, job, requireNonNull(entrants.get(entrant)), top.getValue(), peer);
                    failed |= !result.problems().isEmpty();
                    results.save(entrant.store, job, result);
                }
            }
        } catch (IOException | RuntimeException e) {
            failed = true;
            System.err.println("The run FAILED, and what it had finished is saved: " + e);
        } finally {
            for (Entrant entrant : entrants.keySet()) entrant.close();
        }
    }

    private Map<Entrant, Sample> takeTurns(List<Entrant> entrants, Job job) throws IOException {
        Pace full = Pace.closed(inFlight);
        Map<Entrant, Sample> samples = new LinkedHashMap<>();
        for (int turn = 0; turn < TURNS; turn++) {
            for (Entrant entrant : entrants) {
                entrant.thaw(job, full, stretch(SETTLING));
                samples.merge(entrant, entrant.sample(job, full, stretch(1.0 / TURNS)), Sample::plus);
                entrant.freeze();
            }
        }
        return samples;
    }

    /** Takes the figures of latency, and checks what was acknowledged. */
    private Result finish(Entrant entrant, Job job, Session session, Sample turns, @Nullable Result peer)
            throws IOException {
        Figures top = entrant.report(job, turns);
        entrant.thaw(job, Pace.closed(1), stretch(SETTLING));
        Figures alone = entrant.measure(job, Pace.closed(1), stretch(1.0 / 6));
        Figures steady = entrant.measure(job, Pace.open(rate, OPEN_LOOP_IN_FLIGHT), stretch(0.5));
        Figures atPeerRate = peer == null || peer.top().perSecond() == 0
                ? null
                : entrant.measure(job, Pace.open(peer.top().perSecond(), OPEN_LOOP_IN_FLIGHT), stretch(0.5));
        Result result = new Result(session, top, alone, steady, atPeerRate, entrant.check(job));
        entrant.freeze();
        return result;
    }

    private Limit stretch(double share) {
        return Limit.of(Rig.seconds(share * seconds));
    }

    private String description() {
        return common.circumstances()
                + String.format(
                        Locale.ROOT,
                        "\nThree nodes, %,d keys, objects of %,d bytes. Throughput is over %s s, in %d turns, with %d in flight, and the"
                                + " fixed arrival rate is %,d a second.",
                        keys,
                        valueSize,
                        PageText.number(seconds),
                        TURNS,
                        inFlight,
                        rate);
    }
}
