package dev.rondel.lab.measure;

import com.google.protobuf.ByteString;
import dev.rondel.lab.process.Cluster;
import dev.rondel.pb.Connection;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** What one operation costs in a small, a middling and a huge set and map, and what repairing the huge set costs. */
final class ValueSizes {
    private static final int WARM_UP_ROUNDS = 6;
    private static final int ROUNDS = 4;
    private static final int OPERATIONS_PER_ROUND = 500;
    private static final int PAGE_ROWS = 100;
    private static final int MISSED_UPDATES = 10;

    private interface Step {
        void run() throws IOException;
    }

    /** The totals of one operation on one value. */
    private static final class Cost {
        long count;
        long nanos;
        long logBytes;
        long networkBytes;
    }

    private final Cluster cluster;
    private final Connection connection;
    private final Random random = new Random(1);
    private final Map<String, Cost> costs = new TreeMap<>();
    private long nextNewMember = Integer.MAX_VALUE;
    private ByteString context = ByteString.EMPTY;

    private ValueSizes(Cluster cluster, Connection connection) {
        this.cluster = cluster;
        this.connection = connection;
    }

    static void measure(int members, int fields) throws IOException {
        try (Cluster cluster = Cluster.dev("measure-sizes", 3);
                Connection connection = cluster.node(1).connect()) {
            Container hugeSet = new Container(false, "c", members);
            ValueSizes sizes = new ValueSizes(cluster, connection);
            sizes.compare(List.of(
                    new Container(false, "a", 10),
                    new Container(false, "b", 1_000),
                    hugeSet,
                    new Container(true, "a", 10),
                    new Container(true, "b", 1_000),
                    new Container(true, "c", fields)));
            sizes.repair(hugeSet);
        }
    }

    /** The values take turns, so that the machine's moods and background work fall on them alike. */
    private void compare(List<Container> values) throws IOException {
        for (Container value : values) {
            long start = System.nanoTime();
            value.load(connection);
            Gauges.print("Loaded %s in %.0f s".formatted(value, (System.nanoTime() - start) / 1e9));
        }
        Cluster.awaitSettled(cluster.nodes());
        for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
            if (round == 0) costs.clear();
            for (Container value : values) round(value);
        }
        Gauges.print("| Operation | Size | Mean µs | Log bytes | Network bytes |\n|---|--:|--:|--:|--:|");
        costs.forEach((label, cost) -> Gauges.print("| %s | %,d | %,d | %,d |"
                .formatted(
                        label,
                        cost.nanos / cost.count / 1_000,
                        cost.logBytes / cost.count,
                        cost.networkBytes / cost.count)));
    }

    private void round(Container value) throws IOException {
        if (value.isMap()) {
            repeat("Field update", value, OPERATIONS_PER_ROUND, () -> {
                int field = random.nextInt(value.size());
                value.add(connection, field, field + 1L);
            });
        } else {
            // In runs of a twentieth of the size, so that a small set stays small.
            int run = Math.min(OPERATIONS_PER_ROUND, Math.max(2, value.size() / 20));
            for (int done = 0; done < OPERATIONS_PER_ROUND; done += run) addThenRemove(value, run);
        }
        repeat(
                value.isMap() ? "Field read" : "Membership test",
                value,
                OPERATIONS_PER_ROUND,
                () -> Gauges.require(value.holds(connection, random.nextInt(value.size())), "a loaded member"));
        if (value.size() < PAGE_ROWS) return;
        repeat(value.isMap() ? "Page of a map" : "Page of a set", value, OPERATIONS_PER_ROUND, () -> {
            // Names are hex, so a start in their lower half has a full page after it.
            ByteString start = ByteString.copyFromUtf8(HexFormat.of().toHexDigits(random.nextLong() >>> 1));
            Gauges.require(value.page(connection, start, PAGE_ROWS) == PAGE_ROWS, "a full page");
        });
    }

    private void addThenRemove(Container set, int count) throws IOException {
        long[] nextToRemove = {nextNewMember};
        repeat("Add", set, count, () -> context = set.add(connection, nextNewMember, ++nextNewMember));
        repeat("Remove", set, count, () -> set.remove(connection, nextToRemove[0]++, context));
    }

    private void repeat(String operation, Container value, int count, Step step) throws IOException {
        Cost cost = costs.computeIfAbsent("%-15s | %,10d".formatted(operation, value.size()), _ -> new Cost());
        cost.logBytes -= Gauges.sum(cluster, Gauges.LOG_BYTES);
        cost.networkBytes -= Gauges.sum(cluster, Gauges.NETWORK_BYTES);
        cost.nanos -= System.nanoTime();
        for (int i = 0; i < count; i++) step.run();
        cost.nanos += System.nanoTime();
        cost.count += count;
        cost.logBytes += Gauges.sum(cluster, Gauges.LOG_BYTES);
        cost.networkBytes += Gauges.sum(cluster, Gauges.NETWORK_BYTES);
    }

    private void repair(Container set) throws IOException {
        cluster.node(3).kill();
        for (int i = 0; i < MISSED_UPDATES; i++) set.add(connection, nextNewMember, ++nextNewMember);
        long before = Gauges.sum(cluster, Gauges.REPAIR_BYTES);
        cluster.heal();
        long bytes = Gauges.sum(cluster, Gauges.REPAIR_BYTES) - before;
        cluster.node(1).kill();
        cluster.node(2).kill();
        try (Connection repaired = cluster.node(3).connect()) {
            Gauges.require(
                    set.count(repaired) == set.size() + MISSED_UPDATES, "the repaired node to hold every member");
        }
        Gauges.print("A replica that missed %d updates of %,d members was repaired with %,d bytes"
                .formatted(MISSED_UPDATES, set.size(), bytes));
    }
}
