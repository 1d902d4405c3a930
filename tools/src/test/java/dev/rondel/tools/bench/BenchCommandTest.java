package dev.rondel.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.tools.bench.FakeRiak.Fault;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import picocli.CommandLine;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

class BenchCommandTest {
    private static final String SHORT = " --warm-up 0 --operations 200 --keys 7 --in-flight 8";

    private record Run(int exitCode, String out, String err) {
        JsonNode json() throws IOException {
            return new ObjectMapper().readTree(out);
        }
    }

    @ParameterizedTest
    @EnumSource(names = "TRANSFER", mode = EnumSource.Mode.EXCLUDE)
    void passesOnASoundStoreWithPipelinedRequests(WorkloadKind workload) throws IOException {
        Run run = bench(Fault.NONE, workload + SHORT + " --connections 2 --json");

        assertThat(run.exitCode()).as(run.toString()).isZero();
        assertThat(run.json().path("operations").asInt()).isEqualTo(200);
        assertThat(run.json().path("errors")).isEmpty();
        assertThat(run.json().at("/check/reads").asInt()).isGreaterThanOrEqualTo(7);
        assertThat(run.json().at("/latency_ms/p99").asDouble()).isPositive();
    }

    @Test
    void startsOperationsNoSoonerThanTheRateAllows() throws IOException {
        Run run = bench(Fault.NONE, "insert" + SHORT + " --rate 2000 --json");

        assertThat(run.exitCode()).as(run.toString()).isZero();
        assertThat(run.json().path("rate").asInt()).isEqualTo(2000);
        assertThat(run.json().path("operations").asInt()).isEqualTo(200);
        assertThat(run.json().path("seconds").asDouble()).isGreaterThanOrEqualTo(0.1);
    }

    @ParameterizedTest
    @CsvSource({
        "ACKNOWLEDGE_AND_DROP, insert, lacks an acknowledged value",
        "ACKNOWLEDGE_AND_DROP, mixed, lacks an acknowledged value",
        "ACKNOWLEDGE_AND_DROP, set, lacks the acknowledged member",
        "ACKNOWLEDGE_AND_DROP, counter, acknowledged of",
        "ACKNOWLEDGE_AND_DROP, map, acknowledged of",
        "APPLY_TWICE, counter, acknowledged of",
        "APPLY_TWICE, map, acknowledged of"
    })
    void failsOnAStoreThatLosesOrRepeatsWrites(Fault fault, String workload, String reason) {
        Run run = bench(fault, workload + SHORT + " --timeout 1s");

        assertThat(run.exitCode()).isOne();
        assertThat(run.out()).contains("FAILED", reason);
    }

    @ParameterizedTest
    @CsvSource({
        "APPLY_AND_HANG_UP, counter, connection lost",
        "APPLY_AND_HANG_UP, insert, connection lost",
        "REFUSE, mixed, overload"
    })
    void countsErrorsByKindAndGoesOn(Fault fault, String workload, String kind) throws IOException {
        Run run = bench(fault, workload + SHORT + " --json");

        assertThat(run.exitCode()).as(run.toString()).isZero();
        assertThat(run.json().path("errors").path(kind).asInt()).isPositive();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "set --type nosuch | 1 | bucket type 'nosuch' cannot be used",
                "set --type maps | 1 | has datatype map; use --type to name an active one with datatype set",
                "scan | 2 | is not one of [insert, read, mixed, counter, set, map, transfer]",
                "--in-flight 0 | 2 | --in-flight must be from 1",
                "--rate 0 | 2 | --rate must be from 1",
                "--duration soon | 2 | 'soon' is not a time",
                "--duration 1 --operations 1 | 2 | not both",
                "--nodes nowhere | 2 | is not HOST:PORT"
            })
    void namesWhatIsWrongBeforeLoading(String arguments, int exitCode, String message) {
        Run run = bench(Fault.NONE, arguments);

        assertThat(run.exitCode()).isEqualTo(exitCode);
        assertThat(run.err()).contains(message);
    }

    private static Run bench(Fault fault, String arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        try (FakeRiak node = new FakeRiak(fault)) {
            int exitCode = new CommandLine(new BenchCommand())
                    .setOut(new PrintWriter(out, true))
                    .setErr(new PrintWriter(err, true))
                    .execute((arguments + " --nodes " + node.address()).split(" "));
            return new Run(exitCode, out.toString(), err.toString());
        }
    }
}
