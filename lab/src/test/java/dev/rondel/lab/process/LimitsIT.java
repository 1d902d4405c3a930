package dev.rondel.lab.process;

import static dev.rondel.lab.process.TestBucket.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbCoverageReq;
import dev.rondel.pb.RpbPair;
import dev.rondel.pb.RpbPutReq;
import dev.rondel.pb.SetOp;
import dev.rondel.pb.TxnKey;
import dev.rondel.pb.TxnOp;
import dev.rondel.pb.TxnReadReq;
import dev.rondel.pb.TxnWriteReq;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The table of {@code docs/limits.md}, tried on a capped heap from both sides of each limit. */
@ExtendWith(CappedNode.class)
class LimitsIT {
    private static final int KIB = 1 << 10;
    private static final int MIB = 1 << 20;

    /** Sends a request of this size, and throws {@link IOException} if it is refused. */
    interface Attempt {
        void make(LimitsIT test, int size) throws IOException;
    }

    /** The two sizes are neighbours, unless the limit also counts what surrounds the part that is varied. */
    record Limit(String name, int within, int past, String refusal, Attempt attempt) {
        Limit(String name, int limit, String refusal, Attempt attempt) {
            this(name, limit, limit + 1, refusal, attempt);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private final TestBucket bucket = new TestBucket();
    private NodeProcess node;

    static Stream<Limit> limits() {
        return Stream.of(
                new Limit(
                        "key",
                        64 * KIB,
                        "Key of 65537 bytes is past the limit of 65536",
                        (t, n) -> t.put(t.bucket.putRequest(text(n), zeroes(1)))),
                new Limit(
                        "bucket name",
                        64 * KIB,
                        "Bucket of 65537 bytes is past the limit of 65536",
                        (t, n) -> t.put(t.bucket.putRequest("key", zeroes(1)).setBucket(zeroes(n)))),
                new Limit(
                        "value",
                        50 * MIB,
                        "{too_large,52428801}",
                        (t, n) -> t.put(t.bucket.putRequest("key", zeroes(n)))),
                new Limit(
                        "PB frame", 1, 51 * MIB, "{too_large,", (t, n) -> t.put(t.bucket.putRequest("key", zeroes(n)))),
                new Limit(
                        "HTTP body",
                        50 * MIB,
                        "{too_large,52428801}",
                        (t, n) -> t.http("PUT", "plain", "keys/key", "", text(n))),
                new Limit(
                        "metadata",
                        MIB / 16,
                        "at most 1048576 bytes",
                        (t, n) -> t.put(content().addAllUsermeta(Collections.nCopies(n, pair("", ""))))),
                new Limit(
                        "vclock",
                        0,
                        MIB + 1,
                        "longer than 1048576 bytes",
                        (t, n) -> t.put(t.bucket.putRequest("key", zeroes(1)).setVclock(zeroes(n)))),
                new Limit(
                        "index name",
                        255,
                        "at most 255 bytes",
                        (t, n) -> t.put(content().addIndexes(pair(text(n - 4) + "_bin", "t")))),
                new Limit(
                        "index term",
                        64 * KIB,
                        "at most 65536 bytes",
                        (t, n) -> t.put(content().addIndexes(pair("i_bin", text(n))))),
                new Limit(
                        "index entries",
                        128,
                        129,
                        "at most 8388608 bytes",
                        (t, n) -> t.put(content().addAllIndexes(many(n, i -> pair("i_bin", i + text(65_000)))))),
                new Limit(
                        "members of an update",
                        100_000,
                        "at most 100000 members",
                        (t, n) -> t.add(many(n, i -> bytes("m" + i)))),
                new Limit("bytes of an update", 31, 33, "32 MB", (t, n) -> t.add(many(n, i -> bytes(i + text(MIB))))),
                new Limit(
                        "nesting",
                        32,
                        "more than 32 deep",
                        (t, n) -> t.http(
                                "POST",
                                "maps",
                                "datatypes/key",
                                "",
                                "{\"update\":{\"m_map\":".repeat(n - 1) + "{\"update\":{\"c_counter\":1}}"
                                        + "}}".repeat(n - 1))),
                new Limit(
                        "parts over PB",
                        1,
                        1_000_000,
                        "at most 1000000 parts",
                        (t, n) -> t.add(Collections.nCopies(n, bytes("m")))),
                new Limit(
                        "parts over HTTP",
                        1,
                        1_000_001,
                        "at most 1000000 parts",
                        (t, n) -> t.http(
                                "POST",
                                "sets",
                                "datatypes/key",
                                "",
                                "{\"add_all\":[" + "\"m\",".repeat(n) + "\"m\"]}")),
                new Limit(
                        "request line",
                        255 * KIB,
                        256 * KIB,
                        " 414 ",
                        (t, n) -> t.http("PUT", "plain", "keys/key?x=" + text(n), "", "v")),
                new Limit(
                        "headers",
                        255 * KIB,
                        256 * KIB,
                        " 431 ",
                        (t, n) -> t.http("PUT", "plain", "keys/key", "X: " + text(n) + "\r\n", "v")),
                new Limit(
                        "Host",
                        0,
                        1025,
                        "at most 1024 bytes",
                        (t, n) -> t.http("PUT", "plain", "keys/key", "Host: localhost:" + "1".repeat(n) + "\r\n", "v")),
                new Limit("regex", KIB, "longer than 1024 bytes", (t, n) -> t.filter(text(n))),
                new Limit(
                        "regex repeats", 15, 20, "past 4096 bytes", (t, n) -> t.filter("(a%7B200%7D)%7B" + n + "%7D")),
                new Limit("coverage slices", 16_384, "at most 16384", LimitsIT::cover),
                new Limit("keys of a write", 1000, "the limit is 1000", (t, n) -> t.write(n, 1)),
                new Limit("bytes of a write", 15, 16, "16 MiB", (t, n) -> t.write(n, MIB)),
                new Limit("keys of a read", 1000, "the limit is 1000", LimitsIT::read),
                new Limit(
                        "dataset name",
                        128,
                        "up to 128 letters",
                        (t, n) -> t.admin("dataset", "create", text(n), "txn/b")),
                new Limit(
                        "buckets of a dataset",
                        100,
                        "1 to 100 buckets",
                        (t, n) -> t.admin("dataset", "create", "d", String.join(",", many(n, i -> "txn/b" + i)))),
                new Limit("type name", 255, "at most 255 bytes", (t, n) -> t.admin("bucket-type", "create", text(n))),
                new Limit(
                        "n_val",
                        255,
                        "255",
                        (t, n) -> t.http("PUT", "plain", "props", "", "{\"props\":{\"n_val\":" + n + "}}")),
                new Limit(
                        "properties",
                        64 * KIB,
                        "at most 65536 bytes",
                        (t, n) -> t.http("PUT", "plain", "props", "", "{\"props\":{\"r\":1}}" + " ".repeat(n - 17))),
                new Limit(
                        "admin command",
                        MIB - KIB,
                        MIB,
                        "at most 1048576 bytes",
                        (t, n) -> t.admin("bucket-type", "create", "wordy", "{\"props\":{}}" + " ".repeat(n))),
                new Limit("client id", KIB, "at most 1024 bytes", (t, n) -> t.call(c -> c.setClientId(zeroes(n)))));
    }

    @BeforeEach
    void attach(Cluster cluster) {
        node = cluster.node(1);
    }

    @ParameterizedTest
    @MethodSource("limits")
    void whatIsPastALimitIsRefusedAndChangesNothing(Limit limit) throws IOException {
        List<String> before = everything();
        assertRefused(() -> limit.attempt.make(this, limit.past), limit.refusal);
        assertThat(everything()).isEqualTo(before);
        limit.attempt.make(this, limit.within);
    }

    @Test
    void aSiblingPastTheLimitIsRefused() throws IOException {
        for (int i = 0; i < 100; i++) bucket.put(node, "key", "v");
        assertRefused(() -> bucket.put(node, "key", "v"), "{too_many_siblings,101}");
        assertThat(bucket.values(node, "key")).hasSize(100);
    }

    @Test
    void aCounterDoesNotPass64Bits() throws IOException {
        bucket.increment(node, Long.MAX_VALUE);
        assertRefused(() -> bucket.increment(node, 1), "64");
        assertThat(TestBucket.fetch(node, bucket.fetchRequest("counters"))
                        .getValue()
                        .getCounterValue())
                .isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aDataTypeTooLargeForOneReplyIsRefused() throws IOException {
        for (String half : List.of("a", "b")) add(many(17, i -> bytes(half + i + text(MIB))));
        assertRefused(() -> TestBucket.fetch(node, bucket.fetchRequest("sets")), "datatype.fetch.maximum");
    }

    private static void assertRefused(ThrowingCallable request, String cause) {
        assertThatThrownBy(request).isInstanceOf(IOException.class).hasMessageContaining(cause);
    }

    /** All that a refused request could have changed. */
    private List<String> everything() throws IOException {
        return List.of(
                http("GET", "plain", "keys?keys=true", "", ""),
                http("GET", "sets", "keys?keys=true", "", ""),
                http("GET", "maps", "keys?keys=true", "", ""),
                http("GET", "txn", "scan", "", "").replaceAll("\"until\":\\d+", ""),
                http("GET", "plain", "props", "", ""),
                node.ask("bucket-type", "list").getText(),
                node.ask("dataset", "list").getText());
    }

    private static String text(int length) {
        return "x".repeat(length);
    }

    private static ByteString zeroes(int length) {
        return ByteString.copyFrom(new byte[length]);
    }

    private static <T> List<T> many(int count, IntFunction<T> each) {
        return IntStream.range(0, count).mapToObj(each).toList();
    }

    private static RpbContent.Builder content() {
        return RpbContent.newBuilder().setValue(zeroes(1));
    }

    private static RpbPair pair(String key, String value) {
        return RpbPair.newBuilder().setKey(bytes(key)).setValue(bytes(value)).build();
    }

    private void put(RpbPutReq.Builder request) throws IOException {
        TestBucket.put(node, request);
    }

    private void put(RpbContent.Builder content) throws IOException {
        put(bucket.putRequest("key", ByteString.EMPTY).setContent(content));
    }

    private void add(List<ByteString> members) throws IOException {
        TestBucket.update(
                node,
                bucket.updateRequest(
                        "sets", DtOp.newBuilder().setSetOp(SetOp.newBuilder().addAllAdds(members))));
    }

    private void filter(String regex) throws IOException {
        http("GET", "plain", "index/i_bin/a/z?term_regex=" + regex, "", "");
    }

    private void cover(int slices) throws IOException {
        call(connection -> {
            connection.send(
                    MessageCode.COVERAGE_REQ,
                    RpbCoverageReq.newBuilder()
                            .setBucket(bytes("b"))
                            .setMinPartitions(slices)
                            .build());
            connection.flush();
            connection.receive().expect(MessageCode.COVERAGE_RESP);
        });
    }

    private TxnKey txnKey(int number) {
        return TxnKey.newBuilder()
                .setType(bytes("txn"))
                .setBucket(bytes(bucket.name()))
                .setKey(bytes("k" + number))
                .build();
    }

    private void write(int keys, int valueBytes) throws IOException {
        List<TxnOp> ops = many(
                keys,
                i -> TxnOp.newBuilder()
                        .setAction(TxnOp.Action.CREATE)
                        .setKey(txnKey(i))
                        .setContent(content().setValue(zeroes(valueBytes)))
                        .build());
        call(connection ->
                connection.write(TxnWriteReq.newBuilder().addAllOps(ops).build()));
    }

    private void read(int keys) throws IOException {
        call(connection -> connection.read(
                TxnReadReq.newBuilder().addAllKeys(many(keys, this::txnKey)).build()));
    }

    private void admin(String... words) throws IOException {
        AdminResp result = node.ask(words);
        if (!result.getOk()) throw new IOException(result.getText());
    }

    private interface Call {
        void make(Connection connection) throws IOException;
    }

    private void call(Call call) throws IOException {
        try (Connection connection = node.connect()) {
            call.make(connection);
        }
    }

    /** Written by hand, as an HTTP client has limits of its own. */
    private String http(String method, String type, String path, String headers, String body) throws IOException {
        String head =
                "%s /types/%s/buckets/%s/%s HTTP/1.0\r\n%sContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
                        .formatted(method, type, bucket.name(), path, headers, body.length());
        try (Socket socket = new Socket(
                node.pb().getAddress(), URI.create("//" + node.httpEndpoint()).getPort())) {
            socket.setSoTimeout((int) Patience.LIMIT.toMillis());
            socket.getOutputStream().write(head.getBytes(ISO_8859_1));
            socket.getOutputStream().write(body.getBytes(ISO_8859_1));
            String response = new String(socket.getInputStream().readAllBytes(), ISO_8859_1);
            if (!response.startsWith("HTTP/1.1 2")) throw new IOException(response);
            return response.substring(response.indexOf("\r\n\r\n"));
        }
    }
}
