package dev.rondel.lab.process;

import static dev.rondel.lab.process.TestBucket.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtFetchResp;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.Quorums;
import dev.rondel.pb.RpbErrorResp;
import dev.rondel.pb.RpbGetResp;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The largest input, and bad input. After each test, a connection opened before it must find the data unchanged. */
@ExtendWith(SharedCluster.class)
class InputIT {
    private static final int MAX_OBJECT_SIZE = 50 << 20;
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final TestBucket bucket = new TestBucket();
    private Cluster cluster;
    private NodeProcess node;
    private Connection bystander;
    private RpbGetResp object;
    private DtFetchResp set;

    @BeforeEach
    void storeData(Cluster shared) throws IOException {
        cluster = shared;
        node = shared.node(1);
        bucket.put(node, "key", "value");
        bucket.add(node, "member");
        bystander = node.connect();
        object = bystander.get(bucket.getRequest("key").build());
        set = bystander.fetch(bucket.fetchRequest("sets").build());
    }

    @AfterEach
    void nothingChanged() throws IOException {
        try (Connection connection = bystander) {
            assertThat(connection.get(bucket.getRequest("key").setPr(3).build()))
                    .isEqualTo(object);
            assertThat(connection.fetch(bucket.fetchRequest("sets").setPr(3).build()))
                    .isEqualTo(set);
        }
    }

    @Test
    void theLargestObjectIsStoredOnEveryNodeAndReadThroughBothInterfaces() throws Exception {
        byte[] value = new byte[MAX_OBJECT_SIZE];
        new SplittableRandom(1).nextBytes(value);

        TestBucket.put(
                node, bucket.putRequest("large", ByteString.copyFrom(value)).setDw(Quorums.ALL));

        RpbGetResp overPb =
                TestBucket.get(cluster.node(2), bucket.getRequest("large").setR(Quorums.ALL));
        assertThat(Arrays.mismatch(overPb.getContent(0).getValue().toByteArray(), value))
                .isEqualTo(-1);
        byte[] overHttp = HTTP.send(http(cluster.node(3), "plain", "keys/large").build(), BodyHandlers.ofByteArray())
                .body();
        assertThat(Arrays.mismatch(overHttp, value)).isEqualTo(-1);
    }

    @ParameterizedTest
    @CsvSource({
        "00000000, length 0",
        "7fffffff0b, 2147483647",
        "000000040bffffff, Error processing incoming message",
        "000000040b0a0162, Error processing incoming message",
        "00000001c7, Unknown message code: 199",
        "0000000117, not supported"
    })
    void aGarbledOrUnsupportedFrameGetsAnError(String hex, String message) throws IOException {
        try (Socket socket = new Socket(node.pb().getAddress(), node.pb().getPort())) {
            socket.setSoTimeout((int) Patience.LIMIT.toMillis());
            socket.getOutputStream().write(HexFormat.of().parseHex(hex));

            DataInputStream reply = new DataInputStream(socket.getInputStream());
            int length = reply.readInt();
            assertThat(reply.readByte()).isZero();
            assertThat(RpbErrorResp.parseFrom(reply.readNBytes(length - 1))
                            .getErrmsg()
                            .toStringUtf8())
                    .contains(message);
        }
    }

    @Test
    void aGarbledVclockIsRefused() {
        for (ByteString vclock : garbled(object.getVclock())) {
            assertThatThrownBy(() -> TestBucket.put(
                            node, bucket.putRequest("key", bytes("new")).setVclock(vclock)))
                    .isInstanceOf(ErrorReplyException.class)
                    .hasMessageContaining("vclock");
        }
    }

    @Test
    void aGarbledContextIsRefused() {
        for (ByteString context : garbled(set.getContext())) {
            assertThatThrownBy(() -> TestBucket.update(node, bucket.removeRequest("member", context)))
                    .isInstanceOf(ErrorReplyException.class)
                    .hasMessageContaining("context");
        }
    }

    @Test
    void anUnknownTypeIsRefusedAndTheConnectionStaysOpen() {
        assertThatThrownBy(() -> bystander.put(bucket.putRequest("key", bytes("new"))
                        .setType(bytes("nosuch"))
                        .build()))
                .hasMessage("no_type");
        assertThatThrownBy(() -> bystander.fetch(bucket.fetchRequest("nosuch").build()))
                .hasMessageContaining("nosuch");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POST | sets   | datatypes/key | {"add": "new", "remove":               | 400 | JSON
            POST | sets   | datatypes/key | {"add": "new", "ad": "x"}              | 400 | ad
            POST | sets   | datatypes/key | {"remove": "member", "context": "AAAA"} | 400 | context
            PUT  | plain  | props         | {"props": {"n_val": "three"}}          | 400 | n_val
            PUT  | nosuch | keys/key      | {}                                     | 404 | nosuch
            """)
    void aBadHttpRequestIsRefused(String method, String type, String path, String body, int status, String cause)
            throws Exception {
        var request = http(node, type, path)
                .header("Content-Type", "application/json")
                .method(method, BodyPublishers.ofString(body));

        HttpResponse<String> reply = HTTP.send(request.build(), BodyHandlers.ofString());

        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(status);
        assertThat(reply.body()).contains(cause);
    }

    private HttpRequest.Builder http(NodeProcess through, String type, String path) {
        return HttpRequest.newBuilder(URI.create(
                "http://%s/types/%s/buckets/%s/%s".formatted(through.httpEndpoint(), type, bucket.name(), path)));
    }

    private static List<ByteString> garbled(ByteString token) {
        return List.of(bytes("garbage"), token.substring(0, token.size() - 1), token.concat(token));
    }
}
