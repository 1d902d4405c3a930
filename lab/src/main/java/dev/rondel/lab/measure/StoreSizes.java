package dev.rondel.lab.measure;

import com.google.protobuf.ByteString;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import dev.rondel.pb.Connection;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.tools.bench.Driver;
import dev.rondel.tools.bench.Limit;
import dev.rondel.tools.bench.Measurement;
import dev.rondel.tools.bench.ObjectStore;
import dev.rondel.tools.bench.RiakBucket;
import dev.rondel.tools.bench.RiakPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Space, repair traffic and recovery time, in stores with many keys or a long past. */
final class StoreSizes {
    private static final int IN_FLIGHT = 256;
    private static final int CONNECTIONS = 12;
    private static final int LIVE_MEMBERS = 10_000;
    private static final int DIFFERING_KEYS = 100;
    private static final int OVERWRITES_PER_KEY = 8;
    private static final ByteString SMALL_VALUE = Container.name(1);

    private StoreSizes() {}

    static void churn(int pairs) throws IOException {
        try (Cluster cluster = Cluster.dev("measure-churn", 1);
                Connection connection = cluster.node(1).connect()) {
            Container set = new Container(false, "churned", LIVE_MEMBERS);
            set.load(connection);
            long fresh = compactedBytes(cluster);
            IntStream.range(0, IN_FLIGHT / 8)
                    .mapToObj(client -> CompletableFuture.runAsync(
                            () -> addAndRemove(cluster, set, client, IN_FLIGHT / 8, pairs),
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            Gauges.require(set.count(connection) == LIVE_MEMBERS, "only the first members to be left");
            Gauges.print(
                    "A set of %,d members takes %,d bytes of tables and live log, and %,d after %,d add-and-remove pairs"
                            .formatted(LIVE_MEMBERS, fresh, compactedBytes(cluster), pairs));
        }
    }

    private static void addAndRemove(Cluster cluster, Container set, int first, int stride, int pairs) {
        try (Connection connection = cluster.node(1).connect()) {
            for (long pair = first; pair < pairs; pair += stride) {
                long member = LIVE_MEMBERS + pair;
                set.remove(connection, member, set.add(connection, member, member + 1));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Leaves out the two log segments that every store has ready, whatever it holds. */
    private static long compactedBytes(Cluster cluster) throws IOException {
        cluster.node(1).admin("compact");
        try (Stream<Path> files = Files.list(cluster.node(1).directory().resolve("data/rows"))) {
            long tables = files.filter(file -> file.toString().endsWith(".sst"))
                    .mapToLong(file -> file.toFile().length())
                    .sum();
            Gauges.print("The whole store takes %,d bytes".formatted(Gauges.sum(cluster, Gauges.DISK_BYTES)));
            return tables + Gauges.sum(cluster, "storage_live_bytes");
        }
    }

    static void entropy(int keys) throws IOException {
        try (Cluster cluster = Cluster.dev("measure-entropy", 3);
                Driver driver = new Driver(IN_FLIGHT, _ -> {});
                Connection connection = cluster.node(1).connect()) {
            RiakBucket bucket = bucket(cluster, driver);
            fill(driver, bucket, keys, keys, SMALL_VALUE);
            Cluster.awaitSettled(cluster.nodes());
            long repairs = repairsAfterAPass(cluster);
            Gauges.print("A pass over the converged cluster made %d repairs"
                    .formatted(repairsAfterAPass(cluster) - repairs));
            long before = Gauges.sum(cluster, Gauges.REPAIR_BYTES);
            long start = System.nanoTime();
            for (int key = 0; key < DIFFERING_KEYS; key++) {
                // A write to two of the three replicas leaves no hint for the third.
                connection.put(RpbPutReq.newBuilder()
                        .setBucket(ByteString.copyFromUtf8(bucket.name()))
                        .setKey(Container.name(key))
                        .setNVal(2)
                        .setContent(RpbContent.newBuilder().setValue(SMALL_VALUE))
                        .build());
            }
            Patience.await("the repairs")
                    .until(() -> Gauges.sum(cluster, "anti_entropy_repairs_total") >= repairs + DIFFERING_KEYS);
            Gauges.print("%d differing keys among %,d were repaired in %.0f s with %,d bytes"
                    .formatted(
                            DIFFERING_KEYS,
                            keys,
                            secondsSince(start),
                            Gauges.sum(cluster, Gauges.REPAIR_BYTES) - before));
        }
    }

    private static long repairsAfterAPass(Cluster cluster) {
        // Each of three nodes compares 64 partitions with two peers.
        long goal = Gauges.sum(cluster, "anti_entropy_exchanges_total") + 3 * 64 * 2;
        Patience.await("a pass").until(() -> Gauges.sum(cluster, "anti_entropy_exchanges_total") >= goal);
        return Gauges.sum(cluster, "anti_entropy_repairs_total");
    }

    static void restart(int keys) throws IOException {
        try (Cluster cluster = Cluster.dev("measure-restart", 1);
                Driver driver = new Driver(IN_FLIGHT, _ -> {})) {
            RiakBucket bucket = bucket(cluster, driver);
            fill(driver, bucket, keys, keys, SMALL_VALUE);
            long start = System.nanoTime();
            cluster.node(1).kill();
            cluster.node(1).start();
            Supplier<CompletableFuture<ObjectStore.Siblings>> readLast = () -> bucket.get(Container.name(keys - 1L));
            Patience.await("the last key written")
                    .ignoreExceptions()
                    .until(() -> CompletableFuture.completedFuture(readLast)
                            .thenComposeAsync(Supplier::get, driver.loop())
                            .join()
                            .values()
                            .equals(List.of(SMALL_VALUE)));
            Gauges.print("With %,d keys a node served again %.1f s after kill -9".formatted(keys, secondsSince(start)));
        }
    }

    static void overwrite(int keys) throws IOException {
        try (Cluster cluster = Cluster.dev("measure-overwrite", 1);
                Driver driver = new Driver(IN_FLIGHT, _ -> {})) {
            byte[] value = new byte[1024];
            new Random(1).nextBytes(value);
            RiakBucket bucket = bucket(cluster, driver);
            fill(driver, bucket, keys, keys, ByteString.copyFrom(value));
            CompletableFuture<?> load = CompletableFuture.runAsync(
                    () -> fill(driver, bucket, keys, (long) keys * OVERWRITES_PER_KEY, ByteString.copyFrom(value)));
            long[] peak = {0};
            Patience.await("the overwrites").atMost(Duration.ofHours(1)).until(() -> {
                peak[0] = Math.max(peak[0], Gauges.sum(cluster, Gauges.DISK_BYTES));
                return load.isDone();
            });
            load.join();
            long live = Gauges.sum(cluster, "storage_live_bytes");
            Gauges.print("Under %d overwrites a key, %,d MB of live data took at most %.2f times that on disk"
                    .formatted(OVERWRITES_PER_KEY, live / 1_000_000, (double) peak[0] / live));
        }
    }

    /** In the default type, where a put with no vclock overwrites. */
    private static RiakBucket bucket(Cluster cluster, Driver driver) {
        var nodes = cluster.nodes().stream().map(NodeProcess::pb).toList();
        return new RiakBucket(RiakPool.connect(driver.loop(), nodes, CONNECTIONS, Patience.LIMIT), "default");
    }

    /** Writes each key once, in turn, if there are as many writes as keys; otherwise picks them at random. */
    private static void fill(Driver driver, RiakBucket bucket, int keys, long writes, ByteString value) {
        PrimitiveIterator.OfInt order =
                (writes == keys ? IntStream.range(0, keys) : new Random(1).ints(0, keys)).iterator();
        Measurement load = driver.run(
                "fill",
                () -> bucket.put(Container.name(order.nextInt()), value, ByteString.EMPTY),
                Limit.ofOperations(writes));
        Gauges.require(load.failed() == 0, "every write to succeed, but got " + load);
        Gauges.print("Wrote %,d values at %,.0f a second".formatted(writes, load.perSecond()));
    }

    private static double secondsSince(long startNanos) {
        return (System.nanoTime() - startNanos) / 1e9;
    }
}
