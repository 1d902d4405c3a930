package dev.rondel.lab.compare;

import static dev.rondel.lab.compare.PageText.number;
import static dev.rondel.lab.compare.PageText.percent;

import dev.rondel.lab.compare.Results.Result;
import dev.rondel.lab.compare.Results.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Turns saved results into the tables and plots of a page. */
final class ComparisonPage {
    private static final List<Store> COLUMNS = List.of(Store.RONDEL, Store.CASSANDRA, Store.ETCD);

    private static final String DIFFERENCES = """
            ### Where the guarantees and the jobs differ

            | | Rondel | Cassandra | etcd |
            |---|---|---|---|
            | A write is acknowledged | After fsync on two nodes | In memory on two nodes; fsync follows within 10 s | After fsync on two nodes |
            | A read | Asks two nodes | Asks two nodes | Is linearizable |
            | Concurrent writes of a key | Are all kept, as siblings | The last wins | The last wins |
            | Sets and maps | Observed-remove CRDTs | Blind writes of rows, and counter columns: an easier job | None |
            | Transfer | A serializable transaction | None across partitions | A Txn that reads, and one that compares and puts |
            | YCSB update | One register of a map | One column | A read and a put of the record, which can undo another |
            | YCSB scan | Keys in order from one replica, then a quorum read of each | One quorum query, in the order of the keys' hashes | One linearizable range |
            | Heap | Its default | 2 GB, as set in `lab/cassandra` | Not limited |
            """;

    private final Results results;
    private final Path page;
    private final List<Job> jobs;

    ComparisonPage(Results results, Path page) {
        this.results = results;
        this.page = page;
        this.jobs = Stream.of(Job.values())
                .filter(job -> COLUMNS.stream()
                        .anyMatch(store -> results.get(store, job).isPresent()))
                .toList();
    }

    /** Gives the text that it wrote. */
    String write() throws IOException {
        String text = String.join(
                "\n",
                sessions(),
                "The *faster peer* is the one with the higher throughput in that row. Each ratio is Rondel's figure over"
                        + " that peer's.\n",
                section("Throughput, operations a second", "throughput", Result::top, Figures::perSecond),
                section("Server CPU for each operation, µs over all nodes", "cpu", Result::top, Figures::cpuMicros),
                section("Median latency with one request in flight, ms", "latency", Result::alone, Figures::p50Millis),
                section("p99 latency at a fixed arrival rate, ms", "p99", Result::steady, Figures::p99Millis),
                "### Median latency at that rate, ms\n",
                comparison(Result::steady, Figures::p50Millis),
                "A figure marked † is of a store that fell behind the arrivals.\n",
                atPeerRate(),
                "### Private memory of the largest node, MB\n",
                comparison(Result::top, Figures::privateMegabytes),
                checks(),
                DIFFERENCES);
        PageText.replaceSection(page, "compare", text);
        return text;
    }

    /** How the figures came about: one paragraph for each run that they are from. */
    private String sessions() {
        Map<Session, List<Result>> bySession = new LinkedHashMap<>();
        for (Store store : COLUMNS) {
            for (Job job : jobs) {
                results.get(store, job)
                        .ifPresent(result -> bySession
                                .computeIfAbsent(result.session(), absent -> new ArrayList<>())
                                .add(result));
            }
        }
        Map<String, List<List<String>>> byRun = new LinkedHashMap<>();
        bySession.forEach((session, measured) -> {
            var shares = measured.stream()
                    .mapToDouble(result -> result.top().compilerShare())
                    .summaryStatistics();
            boolean compiles = session.compilerShare() > 0 || shares.getMax() > 0;
            byRun.computeIfAbsent(session.run(), absent -> new ArrayList<>())
                    .add(List.of(
                            session.version(),
                            Integer.toString(measured.size()),
                            Long.toString(session.warmUpSeconds()),
                            compiles
                                    ? percent(session.compilerShare())
                                            + (session.compilerShare() < Rig.WARM_SHARE ? "" : ", **not warm**")
                                    : "",
                            compiles ? percent(shares.getAverage()) + ", at most " + percent(shares.getMax()) : ""));
        });
        List<String> header = List.of(
                "Store", "Workloads", "Warm-up, s", "JIT compilers' share of CPU as it ended", "And while measured");
        List<String> parts = new ArrayList<>();
        if (byRun.size() > 1)
            parts.add("These figures are from %d runs, so their ratios are less sure.\n".formatted(byRun.size()));
        byRun.forEach((run, rows) -> parts.add(run + "\n\n" + PageText.table(header, rows)));
        return String.join("\n", parts);
    }

    private String section(String title, String name, Function<Result, Figures> load, ToDoubleFunction<Figures> figure)
            throws IOException {
        BarChart chart = new BarChart(title);
        for (Job job : jobs) {
            Map<Store, Double> bars = new LinkedHashMap<>();
            for (Store store : COLUMNS)
                results.get(store, job).map(load).ifPresent(found -> bars.put(store, figure.applyAsDouble(found)));
            chart.group(job.title, bars);
        }
        String plot = "plots/%s.svg".formatted(name);
        Files.createDirectories(page.resolveSibling("plots"));
        Files.writeString(page.resolveSibling(plot), chart.svg());
        return "### %s\n\n%s\n![%s](%s)\n".formatted(title, comparison(load, figure), title, plot);
    }

    private String comparison(Function<Result, Figures> load, ToDoubleFunction<Figures> figure) {
        List<String> header = new ArrayList<>(List.of("Workload"));
        COLUMNS.forEach(store -> header.add(store.title));
        header.add("Ratio");
        List<List<String>> rows = new ArrayList<>();
        for (Job job : jobs) {
            List<String> row = new ArrayList<>(List.of(job.title));
            for (Store store : COLUMNS) row.add(cell(results.get(store, job).map(load), figure));
            row.add(ratio(
                    results.get(Store.RONDEL, job).map(load),
                    results.ofFasterPeer(job).map(load),
                    figure));
            rows.add(row);
        }
        return PageText.table(header, rows);
    }

    private String atPeerRate() {
        List<List<String>> rows = new ArrayList<>();
        for (Job job : jobs) {
            Optional<Figures> ours = results.get(Store.RONDEL, job).map(Result::atPeerRate);
            Optional<Figures> theirs = results.ofFasterPeer(job).map(Result::top);
            if (ours.isEmpty()) continue;
            rows.add(List.of(
                    job.title,
                    results.fasterPeer(job).map(peer -> peer.title).orElse(""),
                    number(ours.get().arrivalRate()),
                    cell(ours, Figures::p50Millis),
                    cell(ours, Figures::p99Millis),
                    cell(theirs, Figures::p99Millis),
                    ratio(ours, theirs, Figures::p99Millis)));
        }
        List<String> header =
                List.of("Workload", "Peer", "Rate", "Rondel's median", "Rondel's p99", "Peer's p99", "Ratio");
        return """
                ### Latency at the faster peer's top rate, ms

                Rondel is given that rate in an open loop. The peer's p99 is from the closed loop in which it reached the rate,
                which favours it: a closed loop sends nothing while a store stalls.

                """ + PageText.table(header, rows);
    }

    private String checks() {
        StringBuilder problems = new StringBuilder();
        for (Store store : COLUMNS) {
            for (Job job : jobs) {
                for (String problem :
                        results.get(store, job).map(Result::problems).orElse(List.of()))
                    problems.append("- %s, %s: `%s`\n".formatted(store.title, job.title, problem));
            }
        }
        return "### Checks\n\n" + (problems.isEmpty() ? PageText.NO_PROBLEMS : problems);
    }

    private static String cell(Optional<Figures> figures, ToDoubleFunction<Figures> figure) {
        return figures.map(found -> number(figure.applyAsDouble(found)) + (found.fellBehind() ? "†" : ""))
                .orElse("");
    }

    private static String ratio(Optional<Figures> ours, Optional<Figures> theirs, ToDoubleFunction<Figures> figure) {
        if (ours.isEmpty() || theirs.isEmpty()) return "";
        return number(figure.applyAsDouble(ours.get()) / figure.applyAsDouble(theirs.get()));
    }
}
