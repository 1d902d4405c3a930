package dev.rondel.lab.measure;

import dev.rondel.client.Bucket;
import dev.rondel.client.RondelClient;
import dev.rondel.client.SetRef;
import dev.rondel.lab.process.Checkout;
import dev.rondel.lab.process.Child;
import dev.rondel.lab.process.Cluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How long the jobs take that go through a whole bucket or a whole large value. */
final class BulkJobs {
    private static final int VALUE_BYTES = 1000;
    private static final int MEMBERS_PER_LINE = 1000;
    private static final int IN_FLIGHT = 64;
    private static final int KEYS_PER_TERM = 10;
    private static final Pattern NAME = Pattern.compile("[0-9a-f]{16}");

    private interface Job {
        void run() throws IOException;
    }

    private final Cluster cluster;
    private final String bucket;
    private final boolean isShown;

    private BulkJobs(Cluster cluster, String bucket, boolean isShown) {
        this.cluster = cluster;
        this.bucket = bucket;
        this.isShown = isShown;
    }

    /** A first pass of half the size warms the nodes. Its data stays, and so is in the backup. */
    static void measure(int keys) throws IOException {
        Path backup = Checkout.scratch("measure-bulk-backup");
        Gauges.print("| Job | Through | Items | Seconds | Items a second | Server CPU for each, µs |");
        Gauges.print("|---|---|--:|--:|--:|--:|");
        int stored = 0;
        try (Cluster cluster = Cluster.dev("measure-bulk", 3)) {
            for (int size : List.of(keys / 2, keys)) {
                BulkJobs jobs = new BulkJobs(cluster, "b" + size, size == keys);
                jobs.objects(size);
                jobs.members(5 * size);
                jobs.versions(size / 5);
                stored += size + size / 5;
            }
            BulkJobs jobs = new BulkJobs(cluster, "", true);
            jobs.timeCommand("Backup", stored, "admin", "backup", backup.toString());
            jobs.timeCommand("Backup again", stored, "admin", "backup", backup.toString());
        }
        try (Cluster cluster = Cluster.dev("measure-bulk-restore", 3)) {
            new BulkJobs(cluster, "", true)
                    .timeCommand("Restore, into cold nodes", stored, "admin", "restore", backup.toString());
        }
    }

    private void objects(int keys) throws IOException {
        String name = "plain/" + bucket;
        Path lines = lines(keys, key -> """
                {"key":"%s","value":"%s","indexes":{"group_int":%d}}""".formatted(name(key), text(key), key / KEYS_PER_TERM));
        timeCommand("Import objects", keys, "import", name, lines.toString());
        timeListing("List keys", keys, "index", name);
        timeListing("Query an index range", keys, "index", name, "group_int", "0", Integer.toString(keys));
        timeListing("Export objects", keys, "export", name);
        try (RondelClient client = connect()) {
            Bucket objects = client.bucket("plain", bucket);
            int queries = keys / 100;
            time("Query an index term of 10 keys", "Java client", queries, () -> {
                for (int term = 0; term < queries; term++) {
                    long found =
                            objects.index("group_int").keysWith(term).stream().count();
                    Gauges.require(found == KEYS_PER_TERM, "each key of a term");
                }
            });
            timeEach(
                    "Delete objects", keys / 5, key -> objects.object(name(key)).deleteAsync());
            Gauges.require(objects.object(name(0)).get().value().isEmpty(), "a deleted key to be gone");
        }
    }

    private void members(int members) throws IOException {
        String name = "sets/" + bucket;
        Path lines = lines(
                members / MEMBERS_PER_LINE,
                line -> IntStream.range(0, MEMBERS_PER_LINE)
                        .mapToObj(i -> '"' + name(line * MEMBERS_PER_LINE + i) + '"')
                        .collect(Collectors.joining(",", "{\"key\":\"s\",\"set\":[", "]}")));
        timeCommand("Import one set, in random order", members, "import", name, lines.toString());
        timeListing("Read the whole set", members, "set", name, "s");
        URI url = URI.create("http://%s/types/sets/buckets/%s/datatypes/s"
                .formatted(cluster.node(1).httpEndpoint(), bucket));
        time("Read the whole set", "HTTP", members, () -> {
            try (InputStream body = url.toURL().openStream()) {
                long bytes = body.transferTo(OutputStream.nullOutputStream());
                Gauges.require(bytes > (long) members * name(0).length(), "every member");
            }
        });
        try (RondelClient client = connect()) {
            SetRef<String> set = client.bucket("sets", bucket).set("s");
            time(
                    "Read the whole set",
                    "Java client",
                    members,
                    () -> Gauges.require(set.get().size() == members, "every member"));
            int removes = members / 100;
            timeEach("Remove members, one to a request", removes, member -> set.removeAsync(name(member)));
            Gauges.require(set.size() == members - removes, "the removed members to be gone");
        }
    }

    private void versions(int keys) throws IOException {
        String name = "txn/" + bucket;
        Path lines = lines(keys, key -> "{\"key\":\"%s\",\"value\":\"%s\"}".formatted(name(key), text(key)));
        timeCommand("Import transactional objects", keys, "import", name, lines.toString());
        timeListing("Scan them", keys, "scan", name);
    }

    private static String name(int number) {
        return HexFormat.of().toHexDigits(new SplittableRandom(number).nextLong());
    }

    private static String text(int number) {
        byte[] noise = new byte[VALUE_BYTES / 2];
        new SplittableRandom(number).nextBytes(noise);
        return HexFormat.of().formatHex(noise);
    }

    private Path lines(int count, IntFunction<String> line) throws IOException {
        Iterable<String> lines = () -> IntStream.range(0, count).mapToObj(line).iterator();
        return Files.write(cluster.directory().resolve("import.jsonl"), lines);
    }

    private RondelClient connect() {
        return RondelClient.connect(cluster.node(1).pbEndpoint());
    }

    private String command(String... words) throws IOException {
        Stream<String> address = Stream.of(words[0], "--node", cluster.node(1).pbEndpoint());
        String[] line = Stream.concat(address, Stream.of(words).skip(1)).toArray(String[]::new);
        return Child.run(Checkout.rondel(line), cluster.directory().resolve("commands"));
    }

    private void timeCommand(String title, int items, String... words) throws IOException {
        time(title, "Command", items, () -> command(words));
    }

    private void timeListing(String title, int lines, String... words) throws IOException {
        time(title, "Command", lines, () -> {
            long printed = command(words).lines().filter(NAME.asPredicate()).count();
            Gauges.require(printed == lines, "%d lines, not %d".formatted(lines, printed));
        });
    }

    private void timeEach(String title, int items, IntFunction<CompletableFuture<?>> request) throws IOException {
        time(title, "Java client", items, () -> {
            Deque<CompletableFuture<?>> running = new ArrayDeque<>();
            for (int item = 0; item < items; item++) {
                if (running.size() == IN_FLIGHT) running.remove().join();
                running.add(request.apply(item));
            }
            running.forEach(CompletableFuture::join);
        });
    }

    private void time(String title, String through, int items, Job job) throws IOException {
        long cpuNanos = -serverCpuNanos();
        long nanos = -System.nanoTime();
        job.run();
        nanos += System.nanoTime();
        cpuNanos += serverCpuNanos();
        if (isShown)
            Gauges.print("| %s | %s | %,d | %.1f | %,.0f | %,.1f |"
                    .formatted(title, through, items, nanos / 1e9, items * 1e9 / nanos, cpuNanos / 1e3 / items));
    }

    private long serverCpuNanos() {
        return cluster.nodes().stream()
                .mapToLong(node ->
                        node.process().info().totalCpuDuration().orElseThrow().toNanos())
                .sum();
    }
}
