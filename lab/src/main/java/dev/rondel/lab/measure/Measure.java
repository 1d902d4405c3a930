package dev.rondel.lab.measure;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Measures the costs that must not grow with the size of a value, of the store or of the cluster. */
@Command(name = "lab/measure", mixinStandardHelpOptions = true)
public final class Measure implements Callable<Integer> {
    enum Scenario {
        SIZES,
        CHURN,
        ENTROPY,
        RESTART,
        OVERWRITE,
        TRAFFIC,
        BULK
    }

    @Parameters(description = "Any of: ${COMPLETION-CANDIDATES}. Default: all.")
    List<Scenario> scenarios = List.of(Scenario.values());

    @Option(names = "--shrink", description = "Divides the large sizes by this, for a trial.")
    int shrink = 1;

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Measure())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        for (Scenario scenario : scenarios) {
            switch (scenario) {
                case SIZES -> ValueSizes.measure(10_000_000 / shrink, 1_000_000 / shrink);
                case CHURN -> StoreSizes.churn(1_000_000 / shrink);
                case ENTROPY -> StoreSizes.entropy(1_000_000 / shrink);
                case RESTART -> StoreSizes.restart(10_000_000 / shrink);
                case OVERWRITE -> StoreSizes.overwrite(500_000 / shrink);
                case BULK -> BulkJobs.measure(100_000 / shrink);
                case TRAFFIC -> Traffic.measure(5, 25, Math.max(5, 100 / shrink));
            }
        }
        return 0;
    }
}
