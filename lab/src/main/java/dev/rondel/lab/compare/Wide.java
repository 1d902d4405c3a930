package dev.rondel.lab.compare;

import dev.rondel.lab.process.Cluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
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
    @Option(names = "--cases", split = ",", paramLabel = "NAME", description = "Which to run.")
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
        common.requireAtLeast("--keys", keys, Trial.SHARE_OF_KEYS);
        WidePage page = new WidePage(common.page, description());
        try (Cluster cluster = Cluster.dev("compare-reference", Variation.BASE.nodes());
                Trial base = new Trial(Variation.BASE, cluster, null, keys, seconds)) {
            base.prepare(warmUpLimit);
            base.freeze();
            for (Variation host : Variation.values()) runOn(host, base, page);
            base.thaw();
            base.check().forEach(problem -> page.addProblem(Variation.BASE, problem));
        }
        System.out.println(page.write());
        return page.hasProblems() ? 1 : 0;
    }

    private void runOn(Variation host, Trial base, WidePage page) {
        List<Variation> guests = cases.stream()
                .filter(one -> one.host() == host)
                .sorted()
                .distinct()
                .toList();
        if (guests.isEmpty()) return;
        try (Cluster cluster = Cluster.dev("compare-" + host, host.nodes());
                SecureCluster secure = host == Variation.TLS ? new SecureCluster(cluster) : null) {
            for (Variation variation : guests) {
                try (Trial trial = new Trial(variation, cluster, secure, keys, seconds)) {
                    trial.prepare(
                            variation == guests.getFirst()
                                    ? warmUpLimit
                                    : variation.startsCold() ? warmUpLimit / 4.0 : 0);
                    for (Job job : trial.jobs()) page.add(variation, job, trial.measure(job, base));
                    trial.check().forEach(problem -> page.addProblem(variation, problem));
                } catch (IOException | RuntimeException e) {
                    page.addProblem(variation, "FAILED: " + e);
                }
                page.write();
            }
        } catch (IOException | RuntimeException e) {
            page.addProblem(host, "its cluster FAILED: " + e);
        }
    }

    private String description() {
        return common.circumstances()
                + String.format(
                        Locale.ROOT,
                        "\nThe base is three nodes, PB, values of 1 KB, 64 in flight in a closed loop, and %,d keys.",
                        keys);
    }
}
