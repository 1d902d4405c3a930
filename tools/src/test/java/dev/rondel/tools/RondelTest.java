package dev.rondel.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.server.admin.AdminCommand;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

class RondelTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int run(String... args) {
        return Rondel.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(args);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            strat                           | rondel start
            admin bucket-type creat maps    | did you mean bucket-type create?
            admin bucket-type update maps   | write: bucket-type update TYPE JSON
            admin --node localhost status   | --node takes HOST:PBPORT
            admin status --jsno             | --json
            dev --nodes 0                   | --nodes takes 1 to 32
            dev --base-port 65500           | outside 1 to 65535
            start --set ring_sise=8         | did you mean ring_size?
            """)
    void aMistakeIsExplainedWithoutAStackTrace(String args, String message) {
        assertThat(run(args.split(" "))).isEqualTo(CommandFailure.MISTAKE);
        assertThat(err.toString()).contains(message).doesNotContain("Exception");
    }

    @Test
    void anAbsentNodeEndsACommandOnDataToo() {
        assertThat(run("get", "b", "k", "--node", "127.0.0.1:" + DevLayoutTest.freeBasePort()))
                .isEqualTo(CommandFailure.UNREACHABLE);
        assertThat(err.toString()).contains("--node").hasLineCount(1);
    }

    @Test
    void theReferenceNamesEveryCommandAndOption() throws IOException {
        String reference = Files.readString(Path.of("../docs/cli.md"));
        Rondel.commandLine().getSubcommands().forEach((name, command) -> {
            CommandSpec spec = command.getCommandSpec();
            if (spec.usageMessage().hidden() || name.equals("bench")) return;
            assertThat(reference).contains("`" + name + "`");
            for (OptionSpec option : spec.options())
                if (!option.hidden()) assertThat(reference).containsPattern(option.longestName() + "[ `\\]]");
        });
        for (String line : AdminCommand.help())
            assertThat(reference).contains("`" + line.strip().split(" [A-Z\\[ ]", -1)[0]);
    }

    @Test
    void everyExampleInTheHelpParses() {
        List<String> examples = Rondel.commandLine().getSubcommands().values().stream()
                .flatMap(command ->
                        Stream.of(command.getCommandSpec().usageMessage().footer()))
                .filter(line -> line.startsWith("  rondel "))
                .toList();
        assertThat(examples).hasSizeGreaterThan(20);
        for (String example : examples) {
            String[] words = example.replaceAll("^  rondel | [|>].*", "").split(" ");
            assertThat(Rondel.commandLine().parseArgs(words).hasSubcommand()).isTrue();
        }
    }

    @Test
    void completionKnowsEveryCommand() {
        assertThat(run("completion")).isZero();
        assertThat(out.toString()).contains("_picocli_rondel_migrate", "--if-absent", "_picocli_rondel_dev_partition");
    }

    @Test
    void anAbsentNodeHasItsOwnExitCode() {
        String node = "127.0.0.1:" + DevLayoutTest.freeBasePort();
        assertThat(run("admin", "status", "--node", node)).isEqualTo(CommandFailure.UNREACHABLE);
        assertThat(err.toString()).startsWith("rondel: no answer from " + node).hasLineCount(1);
    }

    @Test
    void adminHelpNeedsNoNode() {
        assertThat(run("admin", "--help")).isZero();
        assertThat(out.toString()).contains("cluster join NODE", "wait-for-service");
    }
}
