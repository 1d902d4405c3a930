package dev.rondel.lab.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.client.RondelClient;
import dev.rondel.lab.process.Shell.Result;
import dev.rondel.pb.MessageCode;
import dev.rondel.tools.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Import, export and migrate. */
@ExtendWith(SharedCluster.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CopyingIT {
    private static final String OBJECTS = """
            {"key":"bare","value":"","content_type":null}
            {"key":"full","value":"grüß","content_type":"text/x","charset":"utf-8","content_encoding":"identity",\
            "metadata":{"a":"\\udcff"},"indexes":{"n_int":["1","2"]},"links":[["b","k","t"]]}
            {"key":"mimic","value":"x","content_type":"application/riak_set"}
            {"key_base64":"/w==","value_base64":"AP8=","content_type":"application/octet-stream"}
            """;
    private static final String SIBLINGS = """
            {"key":"%s","siblings":[{"value":"a","content_type":"x/a","indexes":{"i_bin":"1"}},{"value":"b","content_type":"x/b"}]}
            """;
    private static final String MAP = """
            {"key":"%s","map":{"e_map":{},"f_set":[],"in_map":{"n_counter":-7,"s_set":["x"]},"n_counter":5,"off_flag":false,\
            "on_flag":true,"r_register":"v","zero_counter":0}}
            """;
    private static final String COUNTER = "{\"key\":\"%s\",\"counter\":5}\n";
    private static final int KEYS = 60;

    private Shell shell = new Shell();
    private String node = "";

    @BeforeAll
    void connect(Cluster cluster) {
        node = cluster.node(1).pbEndpoint();
        shell = new Shell("--node", node);
    }

    static Stream<Arguments> everyKind() {
        return Stream.of(
                Arguments.of("default", SIBLINGS.formatted("a") + OBJECTS),
                Arguments.of("plain", SIBLINGS.formatted("a") + OBJECTS),
                Arguments.of(
                        "counters",
                        "{\"key\":\"a\",\"counter\":-9223372036854775808}\n{\"key\":\"b\",\"counter\":0}\n"),
                Arguments.of("sets", members("set", 0, 1000) + members("set", 1000, 1200)),
                Arguments.of("gsets", members("gset", 0, 3)),
                Arguments.of("maps", MAP.formatted("a")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("everyKind")
    void whatIsImportedTwiceAndMigratedIsExportedUnchanged(String type, String lines, @TempDir Path state) {
        shell.ok("import %s/original -".formatted(type), lines);
        shell.ok("import %s/original -".formatted(type), lines);
        awaitExport(type + "/original", lines);
        shell.ok("migrate --from %s %s/original --into %s/copy --state %s".formatted(node, type, type, state));
        awaitExport(type + "/copy", lines);
    }

    @Test
    void aTransactionalBucketGoesThroughAFile(@TempDir Path dir) {
        Path file = dir.resolve("rows.jsonl");
        shell.ok("import txn/original -", OBJECTS);
        assertThat(shell.ok("export txn/original " + file)).startsWith("wrote 4 lines");
        assertThat(file).usingCharset(UTF_8).hasContent(OBJECTS);
        assertThat(shell.run("export txn/original " + file).err()).contains("exists already");
        assertThat(shell.run("import txn/original -", SIBLINGS.formatted("s").getBytes(UTF_8))
                        .err())
                .contains("line 1, key 's'", "kept one of 2 siblings");
    }

    @Test
    void aFileIsReadAsPeopleSaveIt(@TempDir Path dir) throws IOException {
        Path file = Files.writeString(
                dir.resolve("saved.jsonl"),
                "\ufeff{\"key\":1,\"value\":\"old\"}\r\n\r\n \t\n\ufeff { \"value\": [1.10], \"key\": \"1\" } ");
        assertThat(shell.ok("import plain/saved --json " + file)).isEqualTo("{\"lines\":2}\n");
        assertThat(shell.ok("get plain/saved 1")).isEqualTo("[1.10]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"key":"k",                                  | ends in the middle
            {"key":"k","value":"v"} {}                   | needs a line of its own
            key,value                                    | is not JSON
            [{"key":"k","value":"v"}]                    | must be one JSON object
            {"key":"k","vlaue":"v"}                      | did you mean value?
            {"key":"k","value":"v","value":"w"}          | Duplicate Object property "value"
            {"value":"v"}                                | exactly one of key, key_base64
            {"key":"k","value_base64":"*"}               | is not base64
            {"key":"k","counter":1.5}                    | a whole number
            {"key":"k","counter":1e999999999}            | a whole number
            {"key":"k","value":"\\ud800"}                | half of a surrogate pair
            {"key":"k","value":"café"}                   | is not UTF-8
            {"key":"k","value":"v","indexes":{"a":"1"}}  | must end in _bin or _int
            {"key":"k","set":["a"]}                      | has no datatype
            """)
    void aFaultIsNamedWithItsLineAndEarlierLinesAreLoaded(String line, String cause) {
        String file = "{\"key\":\"before\",\"value\":\"%d\"}\n\n%s\n".formatted(line.hashCode(), line);
        Result result = shell.run("import plain/faulty -", file.getBytes(ISO_8859_1));
        assertThat(result.err()).startsWith("rondel: line 3").contains(cause).hasLineCount(1);
        assertThat(result.exitCode()).isEqualTo(CommandFailure.FAILED);
        assertThat(shell.ok("get plain/faulty before")).isEqualTo(Integer.toString(line.hashCode()));
    }

    @Test
    void utf16IsNamed() {
        assertThat(shell.run("import plain/faulty -", OBJECTS.getBytes(UTF_16)).err())
                .contains("line 1", "save the file as UTF-8");
    }

    static Stream<Arguments> interruptions() {
        return Stream.of(
                Arguments.of("counters", COUNTER, MessageCode.DT_UPDATE_RESP),
                Arguments.of("maps", MAP, MessageCode.DT_UPDATE_RESP),
                Arguments.of("plain", SIBLINGS, MessageCode.PUT_RESP));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("interruptions")
    void aMigrationResumesAfterAWriteWhoseReplyWasLost(
            String type, String form, MessageCode reply, Cluster cluster, @TempDir Path state) throws IOException {
        String lines =
                IntStream.range(0, KEYS).mapToObj(i -> form.formatted(1000 + i)).collect(joining());
        shell.ok("import %s/source -".formatted(type), lines);
        awaitExport(type + "/source", lines);
        try (Tap source = new Tap(cluster.node(1).pb());
                Tap target = new Tap(cluster.node(3).pb())) {
            Shell tapped = new Shell("--node", target.endpoint(), "--from", source.endpoint(), "--state=" + state);
            String migrate = "migrate %s/source --into %s/target".formatted(type, type);
            target.lose(reply, KEYS / 2);
            assertThat(tapped.run(migrate).exitCode()).isEqualTo(CommandFailure.UNREACHABLE);

            Result resumed = tapped.run(migrate + " --json");
            assertThat(resumed.err()).startsWith("resuming");
            assertThat(resumed.out()).isEqualTo("{\"bucket\":\"%s/target\",\"keys\":%d}\n".formatted(type, KEYS));
            awaitExport(type + "/target", lines);
            assertThat(state).isEmptyDirectory();
            assertThat(Collections.frequency(source.requests(), MessageCode.LIST_KEYS_REQ.number()))
                    .isOne();
            assertThat(source.requests()).as("Riak's own codes").isSubsetOf(List.of(9, 17, 19, 80));
        }
    }

    @Test
    void legacyCountersMigrateWithTheirBucketsAllowMult(@TempDir Path state) {
        try (RondelClient client = RondelClient.connect(node)) {
            client.bucket("legacy").setProperties(props -> props.setAllowMult(true));
        }
        String lines = COUNTER.formatted("c") + SIBLINGS.formatted("s");
        Patience.await("the property")
                .until(() -> shell.run("import legacy -", lines.getBytes(UTF_8)).exitCode() == 0);
        awaitExport("legacy", lines);
        shell.ok("migrate --from %s legacy --into legacy-copy --state %s".formatted(node, state));
        awaitExport("legacy-copy", lines);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sets/a --into maps/a   | cannot copy into maps/a: its type must hold sets
            sets/a --into none/a   | No bucket-type named 'none'
            hlls/a --into hlls/b   | holds hlls, which cannot be copied
            none/a --into plain/a  | the source refused
            plain/a                | would be copied onto itself
            """)
    void aMigrationThatCannotWorkIsRefused(String buckets, String message) {
        Result result = shell.run("migrate --from %s %s".formatted(node, buckets));
        assertThat(result.err()).contains(message).hasLineCount(1);
        assertThat(result.exitCode()).isNotZero();
    }

    /** A listing asks one replica, which may be the last to get a write. */
    private void awaitExport(String bucket, String lines) {
        Patience.await("the keys of " + bucket)
                .until(() -> shell.ok("export " + bucket).lines().count()
                        >= lines.lines().count());
        assertThat(shell.ok("export " + bucket)).isEqualTo(lines);
    }

    private static String members(String kind, int from, int to) {
        return IntStream.range(from, to)
                .mapToObj("\"%04d\""::formatted)
                .collect(joining(",", "{\"key\":\"k\",\"%s\":[".formatted(kind), "]}\n"));
    }
}
