package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.process.Shell.Result;
import dev.rondel.tools.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands on single keys and ranges. */
@ExtendWith(SharedCluster.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CommandsIT {
    private Shell shell = new Shell();

    @BeforeAll
    void fill(Cluster cluster) {
        shell = new Shell("--node", cluster.node(1).pbEndpoint());
        shell.ok("put txn/cli taken v");
        shell.ok("set sets/cli k --add a");
    }

    @Test
    void theReferencesExamplesPrintWhatItShows(@TempDir Path dir) throws IOException {
        List<String> steps = Pattern.compile("(?sm)^\\$ (.*?)(?=^\\$ |^```)")
                .matcher(Files.readString(Checkout.resolve("docs/cli.md")))
                .results()
                .map(step -> step.group(1))
                .toList();
        assertThat(steps).hasSizeGreaterThan(20);
        for (String step : steps) {
            String[] parts = step.split("\n", 2);
            String shown = asCompared(parts[1]);
            String command = withOwnBuckets(parts[0]).replaceFirst("\\w+\\.jsonl", dir + "/$0");
            if (command.startsWith("cat ")) {
                Files.writeString(Path.of(command.substring("cat ".length())), parts[1]);
                continue;
            }
            // A listing asks one replica, which may be the last to get a write.
            Runnable check = () -> {
                Result result = shell.run(command.substring("rondel ".length()));
                assertThat(asCompared(result.out() + result.err())).as(command).isEqualTo(shown);
                assertThat(result.exitCode() != 0).as(command).isEqualTo(shown.startsWith("rondel: "));
            };
            if (command.matches("rondel (index|export) .*"))
                Patience.await(command).untilAsserted(check::run);
            else check.run();
        }
    }

    @Test
    void aPutReplacesSiblingsAndLeavesNone() {
        shell.ok("import plain/cli -", "{\"key\":\"two\",\"siblings\":[{\"value\":\"a\"},{\"value\":\"b\"}]}");
        Result siblings = shell.run("get plain/cli two");
        assertThat(siblings.exitCode()).isEqualTo(CommandFailure.SIBLINGS);
        assertThat(siblings.out()).startsWith("MODIFIED").hasLineCount(3);

        assertThat(shell.run("get plain/cli two --json").exitCode()).isEqualTo(CommandFailure.SIBLINGS);

        shell.ok("put plain/cli two c");
        assertThat(shell.ok("get plain/cli two")).isEqualTo("c");
        shell.ok("delete plain/cli two");
        shell.ok("put plain/cli two d");
        assertThat(shell.ok("get plain/cli two")).isEqualTo("d");
    }

    @Test
    void aValueReachesAPipeExactlyAndATerminalHarmlessly() {
        String value = "\033[2Jgrüß\n${user.home} %n";
        shell.ok("put cli raw --file -", value);
        assertThat(shell.ok("get cli raw")).isEqualTo(value);
        assertThat(shell.runOnTerminal("get cli raw").out()).isEqualTo("\\x1b[2Jgrüß\n${user.home} %n\n");
        shell.ok("put cli raw -- '--${user.home}'");
        assertThat(shell.ok("get cli raw")).isEqualTo("--${user.home}");
    }

    @Test
    void getShowsATransactionalDataType() {
        shell.ok(
                "admin bucket-type create txncounters '{\"props\":{\"transactional\":true,\"datatype\":\"counter\"}}'");
        shell.ok("admin bucket-type activate txncounters");
        shell.ok("counter txncounters/cli k --add 5");
        assertThat(shell.ok("get txncounters/cli k")).isEqualTo("5\n");
    }

    @Test
    void theOtherDataTypesAndEdits() {
        shell.ok("set gsets/cli k --add b --add a");
        assertThat(shell.ok("get gsets/cli k")).isEqualTo("a\nb\n");
        assertThat(shell.ok("set gsets/cli k --has a --json")).isEqualTo("{\"ok\":true}\n");
        shell.ok("set hlls/cli k --add a --add b --add a");
        assertThat(shell.ok("set hlls/cli k")).isEqualTo("2\n");

        shell.ok("map maps/cli k --in a --in b --add s=x --add s=y --increment n=1 --enable f");
        shell.ok("map maps/cli k --in a --in b --discard s=x --remove n_counter --disable f");
        assertThat(shell.ok("map maps/cli k --in a --json"))
                .isEqualTo("{\"key\":\"k\",\"map\":{\"b_map\":{\"f_flag\":false,\"s_set\":[\"y\"]}}}\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            get plain/cli nothing                        | 4 | has no key 'nothing'
            counter counters/cli nothing                 | 4 | has no key 'nothing'
            set sets/cli k --has b                       | 4 | 'b' is not a member
            put txn/cli taken w --if-absent              | 6 | already has a value
            txn --create txn/cli taken w                 | 6 | already has a value
            txn --expect txn/cli taken w                 | 6 | has 'v', not 'w'
            txn --put txn/cli a 1 --delete txn/cli a     | 2 | is written twice
            txn --status 7                               | 2 | is not a transaction's id
            txn --put plain/cli a 1                      | 1 | is not transactional
            get nosuch/cli k                             | 1 | the bucket type does not exist
            get plain/ k                                 | 2 | is not BUCKET or TYPE/BUCKET
            get cli ''                                   | 1 | Key cannot be zero-length
            put cli k                                    | 2 | give either a VALUE or --file
            put cli k --file nowhere                     | 2 | there is no file nowhere
            put cli k v --meta colour                    | 2 | is not NAME=VALUE
            put cli k v --index age=1                    | 1 | must end in _bin or _int
            put sets/cli k v                             | 1 | holds the data type set
            counter sets/cli k                           | 1 | holds sets, not counters
            counter plain/cli k --add 1                  | 1 | has no datatype
            set cli k --add a                            | 1 | holds counters, not sets
            set gsets/cli k --remove a                   | 1 | nothing can be removed
            map maps/cli k --increment n=x               | 2 | is not a whole number
            map maps/cli k --remove n                    | 2 | must end in _counter
            index cli age_int                            | 2 | give a term
            scan plain/cli                               | 1 | is not transactional
            scan txn/cli --at 1 --dataset d              | 2 | not both
            export hlls/cli                              | 1 | cannot be copied
            export cli nowhere/x.jsonl                   | 2 | there is no directory
            """)
    void aFailureHasItsExitCodeAndOneLine(String line, int exitCode, String message) {
        Result result = shell.run(line);
        assertThat(result.err()).startsWith("rondel: ").contains(message).hasLineCount(1);
        assertThat(result.exitCode()).isEqualTo(exitCode);
        assertThat(result.out()).isEmpty();
    }

    /** Other tests use the same names. */
    private static String withOwnBuckets(String command) {
        return command.replaceAll("(?<=[a-z]/| )(notes|people|pages|tags|users|accounts|cities)(?= |$)", "$1-cli");
    }

    private static String asCompared(String output) {
        return output.replace("-cli", "")
                .replaceAll("\\d{16}", "TIME")
                .replaceFirst("(?m)^BUCKET +", "BUCKET ")
                .strip();
    }
}
