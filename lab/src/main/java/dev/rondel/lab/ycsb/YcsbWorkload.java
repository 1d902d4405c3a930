package dev.rondel.lab.ycsb;

import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.Workload;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import site.ycsb.DB;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/** Runs YCSB's own {@link CoreWorkload} under our driver. As in YCSB, each operation in flight has a thread. */
public final class YcsbWorkload implements Workload {
    /** The core workloads, as YCSB's files {@code workloada} to {@code workloadf} set them. */
    public enum Mix {
        A("zipfian", Map.of("read", 0.5, "update", 0.5)),
        B("zipfian", Map.of("read", 0.95, "update", 0.05)),
        C("zipfian", Map.of("read", 1.0)),
        D("latest", Map.of("read", 0.95, "insert", 0.05)),
        E("zipfian", Map.of("scan", 0.95, "insert", 0.05)),
        F("zipfian", Map.of("read", 0.5, "readmodifywrite", 0.5));

        private final String distribution;

        @SuppressWarnings("ImmutableEnumChecker") // Map.of is immutable.
        private final Map<String, Double> shares;

        Mix(String distribution, Map<String, Double> shares) {
            this.distribution = distribution;
            this.shares = shares;
        }

        private Properties properties(int records) {
            Properties properties = new Properties();
            properties.setProperty("recordcount", Integer.toString(records));
            // Only sizes the key space for inserts: the driver says when to stop.
            properties.setProperty("operationcount", Integer.toString(records));
            properties.setProperty("requestdistribution", distribution);
            properties.setProperty("maxscanlength", "100");
            for (String operation : List.of("read", "update", "insert", "scan", "readmodifywrite"))
                properties.setProperty(
                        operation + "proportion",
                        shares.getOrDefault(operation, 0.0).toString());
            return properties;
        }
    }

    /** YCSB's default: ten fields, of 100 bytes. */
    public static final List<String> FIELDS =
            IntStream.range(0, 10).mapToObj(i -> "field" + i).toList();

    private static final Executor THREADS = Executors.newCachedThreadPool(new DefaultThreadFactory("ycsb", true));

    static {
        Measurements.setProperties(new Properties());
    }

    private final CoreWorkload core = new CoreWorkload();
    private final RecordStore table;
    private final CheckedRecords records;
    private final DB db;
    private final int toLoad;
    private final Executor loop;

    /** Workloads may share a table of {@code size} records, if just one of them {@code loads} it. */
    public YcsbWorkload(Mix mix, RecordStore table, int size, boolean loads, Executor loop) {
        this.table = table;
        this.records = new CheckedRecords(table);
        this.db = bind(records);
        this.toLoad = loads ? size : 0;
        this.loop = loop;
        try {
            core.init(mix.properties(size));
        } catch (WorkloadException e) {
            throw new IllegalStateException(e);
        }
    }

    /** YCSB takes the next key whatever became of the last, so a failed step shows later, as a record that is absent. */
    @Override
    public Steps preload() {
        DB loader = bind(new CheckedRecords(table));
        return Steps.upTo(toLoad, step -> onAThread(() -> core.doInsert(loader, null)));
    }

    @Override
    public CompletableFuture<?> next() {
        return onAThread(() -> core.doTransaction(db, null));
    }

    @Override
    public Steps checks() {
        List<String> keys = records.written();
        return Steps.upTo(keys.size(), step -> onAThread(() -> records.read(keys.get(step))));
    }

    private CompletableFuture<?> onAThread(Runnable call) {
        return Driver.onto(loop, CompletableFuture.runAsync(call, THREADS));
    }

    private static DB bind(RecordStore store) {
        return new Binding() {
            @Override
            RecordStore table(String name) {
                return store;
            }
        };
    }
}
