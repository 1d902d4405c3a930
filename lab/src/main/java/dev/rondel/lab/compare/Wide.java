package dev.rondel.lab.compare;

import com.basho.riak.client.core.query.Namespace;
import dev.rondel.client.RondelClient;
import dev.rondel.lab.process.BashoClient;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import dev.rondel.tools.bench.DataTypeStore;
import dev.rondel.tools.bench.DataTypeWorkload;
import dev.rondel.tools.bench.Limit;
import dev.rondel.tools.bench.ObjectStore;
import dev.rondel.tools.bench.ObjectWorkload;
import dev.rondel.tools.bench.Pace;
import dev.rondel.tools.bench.RiakBucket;
import dev.rondel.tools.bench.RiakPool;
import dev.rondel.tools.bench.TransactionalStore;
import dev.rondel.tools.bench.TransferWorkload;
import dev.rondel.tools.bench.Workload;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Measures Rondel against itself, with one thing changed at a time. {@code lab/compare-wide} builds and runs it. */
@Command(
        name = "lab/compare-wide",
        showDefaultValues = true,
        sortOptions = false,
        description =
                "Measure Rondel through each interface, and at other sizes and in other states, and write the tables."
                        + " The exit code is 1 if a case, a check or an operation failed.")
public final class Wide implements Callable<Integer> {
    private static final String TYPE = "plain";

    /** Data types and accounts take one in this many of the keys. */
    private static final int SHARE_OF_KEYS = 4;

    private static final int FEWEST_ACCOUNTS = 10;

    /** Opens new buckets through one interface. */
    private interface Buckets {
        Bucket open(String type, String name);
    }

    /** One bucket, as each kind of workload takes it. */
    private record Bucket(ObjectStore objects, DataTypeStore dataTypes) {
        static <S extends ObjectStore & DataTypeStore> Bucket of(S store) {
            return new Bucket(store, store);
        }
    }

    @Option(names = "--cases", split = ",", paramLabel = "NAME", description = "Which to run. Ratios need base.")
    List<Variation> cases = new ArrayList<>(List.of(Variation.values()));

    @Option(names = "--seconds", description = "How long to measure each workload in each case.")
    double seconds = 2;

    @Option(
            names = "--warm-up-limit",
            paramLabel = "SECONDS",
            description = "For a new cluster. A new interface gets a quarter.")
    int warmUpLimit = 80;

    @Option(names = "--keys", description = "Keys that reads and updates are spread over, in the base case.")
    int keys = 20_000;

    @Mixin
    CommonOptions common = new CommonOptions();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Wide()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        common.requireAtLeast("--seconds", seconds, 0.1);
        common.requireAtLeast("--keys", keys, SHARE_OF_KEYS);
        WidePage page = new WidePage(common.page, description());
        for (Variation host : Variation.values()) {
            List<Variation> guests = cases.stream()
                    .filter(one -> one.host() == host)
                    .sorted()
                    .distinct()
                    .toList();
            try {
                if (!guests.isEmpty()) runOn(host, guests, page);
            } catch (IOException | RuntimeException e) {
                page.addProblem(host, "its cluster FAILED: " + e);
            }
        }
        System.out.println(page.write());
        return page.hasProblems() ? 1 : 0;
    }

    private void runOn(Variation host, List<Variation> guests, WidePage page) throws IOException {
        try (Cluster cluster = Cluster.dev("compare-" + host, host.nodes());
                SecureCluster secure = host == Variation.TLS ? new SecureCluster(cluster) : null) {
            for (Variation variation : guests) {
                try (Trial trial = new Trial(variation, cluster, secure)) {
                    trial.run(page, variation == guests.getFirst());
                } catch (IOException | RuntimeException e) {
                    page.addProblem(variation, "FAILED: " + e);
                }
                page.write();
            }
        }
    }

    private String description() {
        return common.circumstances()
                + String.format(
                        Locale.ROOT,
                        "\nThe base is three nodes, PB, values of 1 KB, 64 in flight in a closed loop, and %,d keys.",
                        keys);
    }

    /** One case, with its own driver, connections and buckets. */
    private final class Trial implements AutoCloseable {
        private final Variation variation;
        private final Cluster cluster;
        private final @Nullable SecureCluster secure;
        private final Rig rig;
        private final Pace pace;
        private final Limit stretch = Limit.of(Rig.seconds(seconds));
        private Runnable disconnect = () -> {};

        Trial(Variation variation, Cluster cluster, @Nullable SecureCluster secure) {
            this.variation = variation;
            this.cluster = cluster;
            this.secure = secure;
            this.rig = new Rig(variation.toString(), variation.inFlight());
            this.pace = Pace.closed(variation.inFlight());
        }

        void run(WidePage page, boolean onNewCluster) throws IOException {
            if (secure == null) cluster.heal();
            if (variation == Variation.NODE_DOWN)
                cluster.node(variation.nodes()).kill();
            Buckets buckets = connect();
            Workload inserts =
                    ObjectWorkload.insert(buckets.open(TYPE, variation + "-new").objects(), variation.valueSize());
            ObjectWorkload updates = ObjectWorkload.update(
                    buckets.open(TYPE, variation + "-old").objects(), variation.keys(keys), variation.valueSize());
            Map<Job, Rig.Operation> operations = new EnumMap<>(Job.class);
            if (variation != Variation.HOT_KEY) operations.put(Job.INSERT, inserts::next);
            operations.put(Job.READ, updates::read);
            operations.put(Job.READ_THEN_WRITE, updates::next);

            rig.preload(updates, pace);
            Map<Job, Workload> others = variation.hasAllFeatures() ? otherFeatures(buckets) : Map.of();
            others.forEach((job, workload) -> {
                rig.preload(workload, pace);
                operations.put(job, workload::next);
            });
            Duration patience =
                    Rig.seconds(onNewCluster ? warmUpLimit : variation.startsCold() ? warmUpLimit / 4.0 : 0);
            rig.warm(
                    servers(),
                    operations.values(),
                    pace,
                    Rig.seconds(seconds / 4),
                    Instant.now().plus(patience));
            rehearseChore(inserts, updates);
            for (var entry : operations.entrySet()) {
                CompletableFuture<?> chore = startChore(inserts, updates);
                Limit limit = chore == null
                        ? stretch
                        : (started, nanos) -> (started > 0 && chore.isDone()) || stretch.isReached(started, nanos);
                page.add(
                        variation,
                        entry.getKey(),
                        rig.measure(servers(), entry.getKey().toString(), entry.getValue(), pace, limit));
                if (chore != null) chore.join();
            }
            Stream.concat(Stream.of(inserts, updates), others.values().stream())
                    .flatMap(workload -> rig.check(workload).stream())
                    .forEach(problem -> page.addProblem(variation, problem));
        }

        private Map<Job, Workload> otherFeatures(Buckets buckets) {
            int few = variation.keys(keys / SHARE_OF_KEYS);
            Function<String, DataTypeStore> dataTypes =
                    type -> buckets.open(type, variation.toString()).dataTypes();
            Map<Job, Workload> workloads = new EnumMap<>(Job.class);
            workloads.put(Job.COUNTER, DataTypeWorkload.counter(dataTypes.apply("counters"), few));
            workloads.put(Job.SET, DataTypeWorkload.set(dataTypes.apply("sets"), few));
            workloads.put(Job.LARGE_MAP, DataTypeWorkload.largeMap(dataTypes.apply("maps"), keys / SHARE_OF_KEYS));
            if (buckets.open("txn", variation.toString()).objects() instanceof TransactionalStore accounts)
                workloads.put(Job.TRANSFER, new TransferWorkload(accounts, Math.max(FEWEST_ACCOUNTS, few)));
            return workloads;
        }

        /** So that it is not the compiling of the chore's code that is measured. */
        private void rehearseChore(Workload inserts, Workload updates) throws IOException {
            CompletableFuture<?> chore = startChore(inserts, updates);
            if (chore == null) return;
            rig.run("rehearsal", updates::next, pace, (_, _) -> chore.isDone());
            chore.join();
        }

        /** A measurement ends early if this work does, so that all of it is of a busy cluster. */
        private @Nullable CompletableFuture<?> startChore(Workload inserts, Workload updates) throws IOException {
            return switch (variation) {
                case COMPACTION -> Chores.compaction(cluster, () -> rig.run("garbage", updates::next, pace, stretch));
                case HANDOFF -> Chores.handoff(cluster, () -> rig.run("backlog", inserts::next, pace, stretch));
                default -> null;
            };
        }

        private Buckets connect() {
            return switch (variation) {
                case HTTP -> {
                    var nodes = cluster.nodes().stream()
                            .map(NodeProcess::httpEndpoint)
                            .toList();
                    HttpPool pool = new HttpPool(rig.loop(), nodes, pace.inFlight());
                    yield (type, name) -> Bucket.of(new HttpStore(pool, type, name));
                }
                case JAVA_CLIENT -> {
                    RondelClient client = RondelClient.connect(cluster.node(1).pbEndpoint());
                    disconnect = client::close;
                    yield (type, name) ->
                            Bucket.of(new ClientStore(client.bucket(type, name), client.transactions(), rig.loop()));
                }
                case BASHO_CLIENT -> {
                    var client = BashoClient.connect(cluster);
                    disconnect = () -> {
                        var _ = client.shutdown();
                    };
                    yield (type, name) -> Bucket.of(new BashoStore(client, new Namespace(type, name), rig.loop()));
                }
                default -> {
                    var nodes = cluster.nodes().stream()
                            .filter(node -> secure != null || node.isRunning())
                            .map(NodeProcess::pb)
                            .toList();
                    int connections = Math.max(pace.inFlight(), nodes.size());
                    RiakPool pool = RiakPool.connect(
                            rig.loop(), nodes, connections, Patience.LIMIT, secure == null ? null : secure.root());
                    yield (type, _) -> Bucket.of(new RiakBucket(pool, type));
                }
            };
        }

        private List<ProcessHandle> servers() {
            return secure != null
                    ? secure.servers()
                    : cluster.nodes().stream()
                            .filter(NodeProcess::isRunning)
                            .map(NodeProcess::process)
                            .toList();
        }

        @Override
        public void close() {
            disconnect.run();
            rig.close();
        }
    }
}
