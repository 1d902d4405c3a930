package dev.rondel.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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
