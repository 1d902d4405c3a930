package dev.rondel.lab.compare;

import static java.util.Objects.requireNonNull;

import com.basho.riak.client.core.query.Namespace;
import dev.rondel.client.RondelClient;
import dev.rondel.lab.process.BashoClient;
import dev.rondel.lab.process.Child;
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
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One case, with its own driver, connections and buckets. */
final class Trial implements AutoCloseable {
    private static final String TYPE = "plain";

    /** Data types and accounts take one in this many of the keys. */
    static final int SHARE_OF_KEYS = 4;

    private static final int FEWEST_ACCOUNTS = 10;
    private static final int TURNS = 3;
    private static final int REHEARSAL_STRETCHES = 5;

    /** Of unmeasured load after each pause. */
    private static final Duration SETTLING = Duration.ofMillis(200);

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

    private final Variation variation;
    private final Cluster cluster;
    private final @Nullable SecureCluster secure;
    private final Rig rig;
    private final Pace pace;
    private final int keys;
    private final double seconds;
    private final Workload inserts;
    private final ObjectWorkload updates;
    private final Map<Job, Workload> others;
    private final Map<Job, Rig.Operation> operations = new EnumMap<>(Job.class);
    private Runnable disconnect = () -> {};

    Trial(Variation variation, Cluster cluster, @Nullable SecureCluster secure, int keys, double seconds)
            throws IOException {
        this.variation = variation;
        this.cluster = cluster;
        this.secure = secure;
        this.keys = keys;
        this.seconds = seconds;
        if (secure == null) cluster.heal();
        if (variation == Variation.NODE_DOWN) cluster.node(variation.nodes()).kill();
        rig = new Rig(variation.toString(), variation.inFlight());
        pace = Pace.closed(variation.inFlight());
        Buckets buckets;
        try {
            buckets = connect();
        } catch (RuntimeException e) {
            rig.close();
            throw e;
        }
        inserts = ObjectWorkload.insert(buckets.open(TYPE, variation + "-new").objects(), variation.valueSize());
        updates = ObjectWorkload.update(
                buckets.open(TYPE, variation + "-old").objects(), variation.keys(keys), variation.valueSize());
        others = variation.hasAllFeatures() ? otherFeatures(buckets) : Map.of();
        if (variation != Variation.HOT_KEY) operations.put(Job.INSERT, inserts::next);
        operations.put(Job.READ, updates::read);
        operations.put(Job.READ_THEN_WRITE, updates::next);
        others.forEach((job, workload) -> operations.put(job, workload::next));
    }

    /** Preloads the keys and warms the nodes, for up to so many seconds. */
    void prepare(double warmUpLimit) throws IOException {
        rig.preload(updates, pace);
        for (Workload workload : others.values()) rig.preload(workload, pace);
        rig.warm(
                servers(),
                operations.values(),
                pace,
                Rig.seconds(seconds / 4),
                Instant.now().plus(Rig.seconds(warmUpLimit)));
        rehearseChore();
    }

    Set<Job> jobs() {
        return operations.keySet();
    }

    /** Measures the job here and in the base, which is frozen before and after, in alternating turns. */
    WidePage.Pair measure(Job job, Trial base) throws IOException {
        Chore chore = startChore();
        List<Sample> ours = new ArrayList<>();
        List<Sample> theirs = new ArrayList<>();
        while (ours.size() < TURNS) {
            Sample sample = turn(job);
            // All that is reported must be of a busy cluster.
            if (chore != null && !chore.isUnderWay()) break;
            ours.add(sample);
            theirs.add(giveTurnTo(base, job));
        }
        if (chore != null) chore.awaitEnd();
        if (ours.isEmpty()) throw new IllegalStateException("the background work ended within one turn; raise --keys");
        return new WidePage.Pair(
                rig.report(job.toString(), Sample.sum(ours)), base.rig.report(job.toString(), Sample.sum(theirs)));
    }

    private Sample giveTurnTo(Trial base, Job job) throws IOException {
        freeze();
        try {
            base.thaw();
            return base.turn(job);
        } finally {
            base.freeze();
            thaw();
        }
    }

    private Sample turn(Job job) {
        Rig.Operation operation = requireNonNull(operations.get(job));
        rig.settle(job.toString(), operation, pace, Limit.of(SETTLING));
        return rig.sample(servers(), job.toString(), operation, pace, Limit.of(Rig.seconds(seconds / TURNS)));
    }

    void freeze() throws IOException {
        Child.signal("STOP", servers());
    }

    void thaw() throws IOException {
        Child.signal("CONT", servers());
    }

    /** Reads back what was acknowledged, and gives what went wrong. */
    List<String> check() {
        return Stream.concat(Stream.of(inserts, updates), others.values().stream())
                .flatMap(workload -> rig.check(workload).stream())
                .toList();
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
    private void rehearseChore() throws IOException {
        Chore chore = startChore();
        if (chore == null) return;
        for (int left = REHEARSAL_STRETCHES; left > 0 && chore.isUnderWay(); left--)
            rig.run("rehearsal", updates::next, pace, Limit.of(Rig.seconds(seconds)));
        chore.awaitEnd();
    }

    private @Nullable Chore startChore() throws IOException {
        Limit stretch = Limit.of(Rig.seconds(seconds));
        return switch (variation) {
            case COMPACTION -> Chore.compaction(cluster, () -> rig.run("garbage", updates::next, pace, stretch));
            case HANDOFF -> Chore.handoff(cluster, () -> rig.run("backlog", inserts::next, pace, stretch));
            default -> null;
        };
    }

    private Buckets connect() {
        return switch (variation) {
            case HTTP -> {
                var nodes =
                        cluster.nodes().stream().map(NodeProcess::httpEndpoint).toList();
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
    public void close() throws IOException {
        try (rig) {
            thaw();
            disconnect.run();
        }
    }
}
