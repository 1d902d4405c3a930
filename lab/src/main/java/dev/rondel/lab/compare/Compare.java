package dev.rondel.lab.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.lab.process.Patience;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.Limit;
import dev.rondel.tools.bench.Measurement;
import dev.rondel.tools.bench.ObjectWorkload;
import dev.rondel.tools.bench.ProgressLine;
import dev.rondel.tools.bench.TransactionalStore;
import dev.rondel.tools.bench.TransferWorkload;
import dev.rondel.tools.bench.Verdict;
import dev.rondel.tools.bench.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Gives Rondel and then etcd the same load from the same driver. {@code lab/compare} builds and runs it. */
@Command(
        name = "lab/compare",
        showDefaultValues = true,
        sortOptions = false,
        description =
                "Measure three Rondel nodes and then three etcd nodes on loopback, both with fsync on. Their data goes under lab/target/runs.")
public final class Compare implements Callable<Integer> {
    enum Load {
        INSERT,
        READ,
        TRANSFER;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private record Row(
            String store,
            String workload,
            Measurement run,
            Map<String, Long> figures,
            Duration serverCpu,
            Verdict check) {
        double cpuMicrosPerOperation() {
            return serverCpu.toNanos() / 1e3 / run.succeeded();
        }
    }

    @Option(
            names = "--workloads",
            split = ",",
            paramLabel = "NAME",
            defaultValue = "insert,read,transfer",
            description = "Which to run.")
    List<Load> workloads = new ArrayList<>();

    @Option(names = "--seconds", description = "How long to measure each workload.")
    int seconds = 20;

    @Option(names = "--warm-up-seconds", description = "Unmeasured load before each workload.")
    int warmUpSeconds = 30;

    @Option(names = "--in-flight", description = "Requests under way at once.")
    int inFlight = 64;

    @Option(names = "--value-size", description = "Bytes in each value.")
    int valueSize = 1024;

    @Option(names = "--keys", description = "Keys that reads are spread over, uniformly.")
    int keys = 100_000;

    @Option(names = "--accounts", description = "Accounts that transfers are spread over, uniformly.")
    int accounts = 10_000;

    @Option(names = "--etcd", hidden = true)
    Path etcd = Path.of("etcd");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final ProgressLine progress = new ProgressLine(new PrintWriter(System.err, true, UTF_8));

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Compare()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        List<Row> ours = measure(new RondelContender());
        List<Row> theirs = measure(new EtcdContender(etcd));
        progress.erase();

        System.out.printf(
                Locale.ROOT,
                "3 nodes, %d-byte values, %d in flight, %d s each; %d cores shared with the driver%n%n",
                valueSize,
                inFlight,
                seconds,
                Runtime.getRuntime().availableProcessors());
        System.out.printf(
                "%-9s %-12s %9s %8s %8s %8s %17s %7s  %s%n",
                "workload", "store", "ops/s", "p50 ms", "p99 ms", "p99.9 ms", "server CPU us/op", "errors", "check");
        for (int i = 0; i < ours.size(); i++) {
            print(ours.get(i));
            print(theirs.get(i));
            System.out.printf(
                    Locale.ROOT,
                    "%-9s Rondel has %.2f times the throughput, at %.2f of the CPU for each operation%n%n",
                    "",
                    ours.get(i).run.perSecond() / theirs.get(i).run.perSecond(),
                    ours.get(i).cpuMicrosPerOperation() / theirs.get(i).cpuMicrosPerOperation());
        }
        return Stream.concat(ours.stream(), theirs.stream()).allMatch(row -> row.check.passed()) ? 0 : 1;
    }

    private List<Row> measure(Contender contender) throws IOException {
        try (contender) {
            return workloads.stream().map(load -> measure(contender, load)).toList();
        }
    }

    private Row measure(Contender contender, Load load) {
        String name = load.toString();
        try (Driver driver = new Driver(inFlight, line -> progress.accept(contender.name() + " " + line))) {
            TransactionalStore store = contender.open(driver.loop(), inFlight, load == Load.TRANSFER);
            Workload workload = switch (load) {
                case INSERT -> ObjectWorkload.insert(store, valueSize);
                case READ -> ObjectWorkload.read(store, keys, valueSize);
                case TRANSFER -> new TransferWorkload(store, accounts);
            };
            Verdict preload = driver.preload(workload, Patience.LIMIT);
            if (!preload.passed())
                throw new IllegalStateException("could not preload " + contender.name() + ": " + preload);
            driver.run("warm-up", workload::next, Limit.of(Duration.ofSeconds(warmUpSeconds)));
            workload.resetFigures();
            Duration before = cpu(contender);
            Measurement run = driver.run(name, workload::next, Limit.of(Duration.ofSeconds(seconds)));
            Duration used = cpu(contender).minus(before);
            return new Row(
                    contender.name(), name, run, workload.figures(), used, driver.check(workload, Patience.LIMIT));
        }
    }

    /** User and system time of all the nodes' threads, compilers and collectors included. */
    private static Duration cpu(Contender contender) {
        return contender.servers().stream()
                .map(server -> server.info()
                        .totalCpuDuration()
                        .orElseThrow(() -> new IllegalStateException("a node of " + contender.name() + " has died")))
                .reduce(Duration.ZERO, Duration::plus);
    }

    private static void print(Row row) {
        System.out.printf(
                Locale.ROOT,
                "%-9s %-12s %,9.0f %8.2f %8.2f %8.2f %17.1f %,7d  %s%n",
                row.workload,
                row.store,
                row.run.perSecond(),
                row.run.latencyMillis(50),
                row.run.latencyMillis(99),
                row.run.latencyMillis(99.9),
                row.cpuMicrosPerOperation(),
                row.run.failed(),
                row.check.passed() ? "passed" : "FAILED " + row.check.reasons());
        if (!row.figures.isEmpty()) System.out.printf("%-22s %s%n", "", row.figures);
    }
}
