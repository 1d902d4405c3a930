package dev.rondel.lab.soak;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.Network;
import dev.rondel.lab.process.NodeProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Rounds of load under faults. After each the cluster settles, every key is audited and every node is measured. */
@Command(name = "lab/soak", mixinStandardHelpOptions = true, showDefaultValues = true)
public final class Soak implements Callable<Integer> {
    private static final int STRIKES_PER_ROUND = 5;
    private static final int LEAST_FAULTS_PER_HOUR = 100;

    @Option(names = "--minutes", description = "The least time to run.")
    int minutes = 60;

    @Option(names = "--nodes", description = "From 3 to 20.")
    int size = 5;

    @Option(names = "--seed", description = "Picks the faults, their victims and their lengths.")
    long seed = new SplittableRandom().nextInt(1_000_000);

    @Spec
    CommandSpec command;

    private final Report report = new Report();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Soak()).execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        if (minutes < 1) throw new ParameterException(command.commandLine(), "--minutes must be at least 1");
        if (size < 3 || size > 20) throw new ParameterException(command.commandLine(), "--nodes must be from 3 to 20");
        Cluster cluster = Cluster.unformed("soak", size);
        report.note("seed %d, %d nodes, in %s".formatted(seed, size, cluster.directory()));
        Faults faults = new Faults(cluster.nodes(), new Network(cluster), seed, report);
        for (NodeProcess node : cluster.nodes())
            Files.writeString(node.settingsFile(), "storage.segment_size = 1MB\n", APPEND);
        Cluster.form(cluster.nodes());
        try (Load load = new Load(cluster.nodes(), report)) {
            run(cluster, load, faults);
        }
        for (NodeProcess node : cluster.nodes()) checkLog(node);
        report.printCounts();
        report.note("%d faults in %d minutes; %d failures"
                .formatted(faults.count(), report.elapsed().toMinutes(), report.failures()));
        // After a failure the data stays, as evidence. The nodes end with this process.
        if (report.failures() > 0) return 1;
        cluster.close();
        return 0;
    }

    /** All nodes are killed at the start and at the end. Between those one is spared, so that a leak can show. */
    private void run(Cluster cluster, Load load, Faults faults) throws IOException {
        NodeProcess spared = cluster.node(1);
        List<Usage> usages =
                cluster.nodes().stream().map(node -> new Usage(node, report)).toList();
        Duration end = report.elapsed().plusMinutes(minutes);
        round(cluster, load, 1, faults::killAll);
        while (report.failures() == 0
                && (report.elapsed().compareTo(end) < 0 || faults.count() < minutes * LEAST_FAULTS_PER_HOUR / 60)) {
            round(cluster, load, STRIKES_PER_ROUND, () -> faults.strike(spared));
            for (Usage usage : usages) usage.sample();
        }
        if (report.failures() > 0) return;
        usages.forEach(usage -> usage.judge(usage.node == spared));
        countUpkeep(spared);
        round(cluster, load, 1, faults::killAll);
    }

    private void round(Cluster cluster, Load load, int strikes, Faults.Action strike) throws IOException {
        load.start();
        load.awaitProgress();
        for (int i = 0; i < strikes; i++) {
            strike.run();
            for (NodeProcess node : cluster.nodes()) {
                if (!node.isRunning()) throw new IllegalStateException(node.directory() + " ended by itself");
            }
        }
        load.awaitProgress();
        load.stop();
        Cluster.awaitSettled(cluster.nodes());
        load.audit();
        report.count("rounds", 1);
        report.note("audited round " + report.countOf("rounds"));
    }

    /** Shows that reaping, handoff and compaction had work to do. */
    private void countUpkeep(NodeProcess spared) throws IOException {
        JsonNode status = new ObjectMapper().readTree(spared.ask("status").getJson());
        for (String name : List.of("tombstones_reaped", "hints_delivered", "storage_bytes_appended"))
            report.count("on the spared node: " + name, status.findPath(name).asLong());
    }

    /** None of these faults needs an operator. */
    private void checkLog(NodeProcess node) throws IOException {
        try (Stream<String> lines = Files.lines(node.directory().resolve("log/rondel.log"))) {
            lines.filter(line -> line.contains(" ERROR "))
                    .forEach(line -> report.fail(node.directory().getFileName() + " logged " + line));
        }
    }
}
