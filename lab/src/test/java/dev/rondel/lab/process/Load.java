package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.tools.bench.DataTypeWorkload;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.Measurement;
import dev.rondel.tools.bench.ObjectWorkload;
import dev.rondel.tools.bench.RiakBucket;
import dev.rondel.tools.bench.RiakPool;
import dev.rondel.tools.bench.Verdict;
import dev.rondel.tools.bench.Workload;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** The writing workloads of {@code rondel bench}, all at once and in the background, through every node. */
final class Load implements AutoCloseable {
    static final int IN_FLIGHT = 30;
    private static final int KEYS = 50;

    private final Driver driver = new Driver(IN_FLIGHT, line -> {});
    private final AtomicLong acknowledged = new AtomicLong();
    private final List<Workload> workloads;
    private final CompletableFuture<Measurement> run;
    private int turn;
    private volatile boolean stop;

    Load(List<NodeProcess> nodes) {
        RiakPool pool = RiakPool.connect(
                driver.loop(), nodes.stream().map(NodeProcess::pb).toList(), IN_FLIGHT, Patience.LIMIT);
        workloads = List.of(
                ObjectWorkload.insert(new RiakBucket(pool, "plain"), 1024),
                ObjectWorkload.mixed(new RiakBucket(pool, "plain"), KEYS, 100),
                DataTypeWorkload.counter(new RiakBucket(pool, "counters"), KEYS),
                DataTypeWorkload.set(new RiakBucket(pool, "sets"), KEYS),
                DataTypeWorkload.map(new RiakBucket(pool, "maps"), KEYS, 3));
        for (Workload workload : workloads) {
            assertThat(driver.preload(workload, Patience.LIMIT).reasons()).isEmpty();
        }
        run = CompletableFuture.supplyAsync(() -> driver.run("load", this::next, (started, elapsedNanos) -> stop));
    }

    /** Waits until the cluster has acknowledged some more. */
    void awaitProgress() {
        long goal = acknowledged.get() + 1000;
        Patience.await("acknowledged writes").until(() -> acknowledged.get() >= goal);
    }

    Measurement stop() {
        stop = true;
        return run.join();
    }

    /** Reads back everything that was acknowledged, and returns a verdict for each workload. */
    List<Verdict> check() {
        return workloads.stream()
                .map(workload -> driver.check(workload, Duration.ofSeconds(15)))
                .toList();
    }

    @Override
    public void close() {
        stop();
        driver.close();
    }

    private CompletableFuture<?> next() {
        turn = (turn + 1) % workloads.size();
        return workloads.get(turn).next().thenRun(acknowledged::incrementAndGet);
    }
}
