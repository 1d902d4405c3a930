package dev.rondel.lab.compare;

import dev.rondel.lab.process.Checkout;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A picocli mixin: what the commands that write to the performance page share. */
@SuppressWarnings("NullAway.Init") // picocli sets the spec.
final class CommonOptions {
    @Spec(Spec.Target.MIXEE)
    CommandSpec spec;

    @Option(names = "--page", paramLabel = "FILE", description = "The page to write the tables into.")
    Path page = Checkout.resolve("docs/performance.md");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private final Instant started = Instant.now().truncatedTo(ChronoUnit.SECONDS);

    void requireAtLeast(String option, double value, double least) {
        if (!(value >= least))
            throw new ParameterException(
                    spec.commandLine(), "%s must be at least %s".formatted(option, PageText.number(least)));
    }

    /** When and where this run takes place. */
    String circumstances() {
        return "Measured by `%s` at %s, on Java %d and %d cores, which the nodes and the driver share."
                .formatted(
                        spec.name(),
                        started,
                        Runtime.version().feature(),
                        Runtime.getRuntime().availableProcessors());
    }
}
