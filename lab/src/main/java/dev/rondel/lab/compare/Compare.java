package dev.rondel.lab.compare;

import dev.rondel.lab.compare.Results.Result;
import dev.rondel.lab.compare.Results.Session;
import dev.rondel.lab.process.Checkout;
import dev.rondel.tools.bench.Limit;
import dev.rondel.tools.bench.Pace;
import dev.rondel.tools.bench.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Gives each store in turn the same load from the same driver. {@code lab/compare} builds and runs it. */
@Command(
        name = "lab/compare",
        showDefaultValues = true,
        sortOptions = false,
        description =
                "Measure three nodes each of Cassandra, etcd and Rondel on loopback, and write the tables and plots."
                        + " The exit code is 1 if a store, a check or an operation failed.")
public final class Compare implements Callable<Integer> {
    /** With more, Cassandra's many threads starve its compilers. */
    private static final int GENTLE_IN_FLIGHT = 2;

    private static final int OPEN_LOOP_IN_FLIGHT = 256;

    @Option(names = "--stores", split = ",", paramLabel = "NAME", description = "Which to run.")
    List<Store> stores = new ArrayList<>(List.of(Store.values()));

    @Option(names = "--workloads", split = ",", paramLabel = "NAME", description = "Which to run.")
    List<Job> jobs = new ArrayList<>(List.of(Job.values()));

    @Option(
            names = "--seconds",
            description = "How long to measure each throughput. The other stretches follow from it.")
    double seconds = 4;

    @Option(names = "--warm-up-limit", paramLabel = "SECONDS", description = "For Cassandra. The others get a quarter.")
    int warmUpLimit = 400;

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
        for (Store store : Store.values()) {
            if (reportOnly || !stores.contains(store)) continue;
            try {
                measure(store, results);
            } catch (IOException | RuntimeException e) {
                failed = true;
                System.err.printf("%s FAILED, and what it had finished is saved: %s%n", store.title, e);
            } finally {
                // A store that failed as it started must not take CPU from the next.
                ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            }
        }
        System.out.println(new ComparisonPage(results, common.page).write());
        return failed ? 1 : 0;
    }

    private void measure(Store store, Results results) throws IOException {
        try (Rig rig = new Rig(store.title, inFlight);
                Contender contender = store.start(rig.loop())) {
            Map<Job, Workload> workloads = Job.workloads(jobs, contender, keys, valueSize, rig.loop());
            Session session = warm(store, contender, rig, workloads.values());
            for (var entry : workloads.entrySet()) {
                Job job = entry.getKey();
                Result peer = store == Store.RONDEL ? results.ofFasterPeer(job).orElse(null) : null;
                Result result = measure(job.toString(), entry.getValue(), contender.servers(), rig, session, peer);
                failed |= !result.problems().isEmpty();
                results.save(store, job, result);
            }
        }
    }

    /** On all the workloads in turn, so that none meets code that was compiled without it. Preloading counts too. */
    private Session warm(Store store, Contender contender, Rig rig, Collection<Workload> workloads) {
        Instant start = Instant.now();
        boolean gently = store == Store.CASSANDRA;
        double limit = gently ? warmUpLimit : warmUpLimit / 4.0;
        Pace full = Pace.closed(inFlight);
        Pace first = gently ? Pace.closed(GENTLE_IN_FLIGHT) : full;
        List<Rig.Operation> operations = workloads.stream()
                .<Rig.Operation>map(workload -> workload::next)
                .toList();
        Duration slice = Rig.seconds(seconds / 4);

        for (Workload workload : workloads) rig.preload(workload, first);
        if (gently) rig.warm(contender.servers(), operations, first, slice, start.plus(Rig.seconds(0.8 * limit)));
        double share = rig.warm(contender.servers(), operations, full, slice, start.plus(Rig.seconds(limit)));
        return new Session(
                description(),
                contender.name(),
                Duration.between(start, Instant.now()).toSeconds(),
                share);
    }

    private Result measure(
            String name,
            Workload workload,
            List<ProcessHandle> servers,
            Rig rig,
            Session session,
            @Nullable Result peer) {
        Pace full = Pace.closed(inFlight);
        rig.run(name, workload::next, full, stretch(0.25));
        Figures top = rig.measure(servers, name, workload::next, full, stretch(1));
        Figures alone = rig.measure(servers, name, workload::next, Pace.closed(1), stretch(0.25));
        Figures steady =
                rig.measure(servers, name, workload::next, Pace.open(rate, OPEN_LOOP_IN_FLIGHT), stretch(0.75));
        Figures atPeerRate = peer == null || peer.top().perSecond() == 0
                ? null
                : rig.measure(
                        servers,
                        name,
                        workload::next,
                        Pace.open(peer.top().perSecond(), OPEN_LOOP_IN_FLIGHT),
                        stretch(0.75));
        return new Result(session, top, alone, steady, atPeerRate, rig.check(workload));
    }

    private Limit stretch(double share) {
        return Limit.of(Rig.seconds(share * seconds));
    }

    private String description() {
        return common.circumstances()
                + String.format(
                        Locale.ROOT,
                        "\nThree nodes, %,d keys, objects of %,d bytes. Throughput is over %s s with %d in flight, and the"
                                + " fixed arrival rate is %,d a second.",
                        keys,
                        valueSize,
                        PageText.number(seconds),
                        inFlight,
                        rate);
    }
}
