package dev.rondel.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.config.NodeSettings;
import dev.rondel.pb.MessageCode;
import dev.rondel.ring.sim.FreePorts;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class NodeTest {
    private static final String PING = "GET /ping HTTP/1.1\r\n\r\n";

    @TempDir
    Path directory;

    private final int linkPort = FreePorts.block(1);
    private final int httpPort = FreePorts.block(1);
    private final int pbPort = FreePorts.block(1);

    @Test
    void aValueStoredOverHttpSurvivesARestart() throws Exception {
        try (Node _ = start()) {
            HttpRequest.Builder put = request().header("Content-Type", "text/plain");
            assertThat(send(put.PUT(HttpRequest.BodyPublishers.ofString("hello")))
                            .statusCode())
                    .isEqualTo(204);
            assertThat(send(request()).body()).isEqualTo("hello");
        }
        try (Node _ = start()) {
            assertThat(send(request()).body()).isEqualTo("hello");
        }
    }

    @Test
    void aRefusedStartNamesItsCauseAndHoldsNothing() throws Exception {
        try (Node _ = start()) {
            assertThatThrownBy(() -> start("nodename=other@127.0.0.1:" + FreePorts.block(1)))
                    .isInstanceOf(IOException.class)
                    .hasMessageContaining("is in use by another running node");
        }
        try (ServerSocket busy = new ServerSocket(httpPort, 1, InetAddress.getLoopbackAddress())) {
            assertThatThrownBy(this::start)
                    .isInstanceOf(IOException.class)
                    .hasMessage("cannot listen on 127.0.0.1:%d: Address already in use", busy.getLocalPort());
        }
        assertThatThrownBy(() -> start("ring_size=16"))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("ring_size");
        try (Node _ = start()) {
            assertThat(send(request()).statusCode()).isEqualTo(404);
        }
    }

    @Test
    void syncOnWriteFsyncsBeforeTheAnswerUnderIntervalSync() throws Exception {
        try (Node _ = start("storage.sync=interval", "storage.sync_interval=1h", "buckets.default.sync_on_write=one")) {
            long before = fsyncs();
            for (int i = 0; i < 10; i++)
                assertThat(send(request()
                                        .header("Content-Type", "text/plain")
                                        .PUT(HttpRequest.BodyPublishers.ofString("v")))
                                .statusCode())
                        .isEqualTo(204);
            assertThat(fsyncs()).isGreaterThanOrEqualTo(before + 10);
        }
    }

    private long fsyncs() throws Exception {
        String stats = send(request().uri(URI.create("http://127.0.0.1:" + httpPort + "/stats")))
                .body();
        return Long.parseLong(stats.replaceAll("(?s).*\"storage_fsyncs\":(\\d+).*", "$1"));
    }

    @Test
    void anEmptyNodeThatIsOnARosterStartsOnlyOnceTheOthersHaveDisownedIt(@TempDir Path peerDirectory) throws Exception {
        Path roster = Files.writeString(directory.resolve("members"), "rubbish");
        assertThatThrownBy(this::start).hasMessageContaining("members cannot be read");

        String peer = "peer@127.0.0.1:" + FreePorts.block(1);
        Files.writeString(roster, "format 1, cluster 7\n%s\ntest@127.0.0.1:%d\n".formatted(peer, linkPort));
        FutureTask<Node> starting = new FutureTask<>(this::start);
        new Thread(starting).start();
        NodeSettings ofPeer = NodeSettings.of(
                "nodename=" + peer,
                "listener.http.internal=127.0.0.1:" + FreePorts.block(1),
                "listener.protobuf.internal=127.0.0.1:" + FreePorts.block(1));
        try (Node _ = Node.start(ofPeer, peerDirectory)) {
            starting.get(1, TimeUnit.MINUTES).close();
        }
        assertThat(roster).doesNotExist();
    }

    @Test
    void aStoppingNodeAnswersWhatIsUnderWayAndRefusesTheRest() throws Exception {
        try (Node node = start();
                Socket idle = servedConnection("");
                Socket busy = servedConnection(put("hel"));
                Socket bodyless = servedConnection(put(""))) {
            CompletableFuture<Void> stopped = CompletableFuture.runAsync(() -> node.close(Duration.ofMinutes(1)));
            assertThat(rest(idle, "")).isEmpty();
            assertThatThrownBy(() -> connect(pbPort)).isInstanceOf(ConnectException.class);
            assertThat(rest(connect(httpPort), "GET /ready HTTP/1.1\r\n\r\n"))
                    .startsWith("HTTP/1.1 503")
                    .contains("the node is stopping");
            assertThat(rest(connect(httpPort), put("later")))
                    .startsWith("HTTP/1.1 503")
                    .contains("the node is stopping");
            assertThat(rest(bodyless, "hello")).startsWith("HTTP/1.1 204");
            assertThat(stopped).isNotDone();

            assertThat(rest(busy, "lo" + put("later"))).containsSubsequence("HTTP/1.1 204", "HTTP/1.1 503");
            assertThat(stopped).succeedsWithin(Duration.ofSeconds(30));
        }
        try (Node _ = start()) {
            assertThat(send(request()).body()).isEqualTo("hello");
        }
    }

    @Test
    void aStoppingNodeAnswersAFrameThatIsHalfSent() throws Exception {
        byte[] ping = {0, 0, 0, 1, (byte) MessageCode.PING_REQ.number()};
        byte[] pong = {0, 0, 0, 1, (byte) MessageCode.PING_RESP.number()};
        try (Node node = start();
                Socket idle = servedConnection("");
                Socket busy = connect(pbPort)) {
            byte[] pings = ByteBuffer.allocate(15).put(ping).put(ping).put(ping).array();
            busy.getOutputStream().write(pings, 0, 7);
            assertThat(busy.getInputStream().readNBytes(5)).isEqualTo(pong);
            CompletableFuture<Void> stopped = CompletableFuture.runAsync(() -> node.close(Duration.ofMinutes(1)));
            assertThat(rest(idle, "")).isEmpty();

            busy.getOutputStream().write(pings, 7, 8);
            assertThat(busy.getInputStream().readNBytes(5)).isEqualTo(pong);
            assertThat(rest(busy, "")).contains("overload");
            assertThat(stopped).succeedsWithin(Duration.ofSeconds(30));
        }
    }

    @Test
    @Timeout(value = 50, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aClientThatNeverFinishesDoesNotKeepTheNodeUp() throws Exception {
        try (Node node = start();
                Socket stuck = servedConnection(put("hel"))) {
            node.close(Duration.ofMillis(50));
            assertThat(rest(stuck, "")).isEmpty();
        }
    }

    /** Incomplete unless the body has five bytes. */
    private static String put(String body) {
        return "PUT /buckets/b/keys/k HTTP/1.1\r\nContent-Type: text/plain\r\nContent-Length: 5\r\n\r\n" + body;
    }

    /** The text goes in one packet with a ping, whose answer shows that the node has read it. */
    private Socket servedConnection(String text) throws IOException {
        Socket socket = connect(httpPort);
        socket.getOutputStream().write((PING + text).getBytes(UTF_8));
        StringBuilder answer = new StringBuilder();
        while (!answer.toString().endsWith("\r\n\r\nOK")) {
            answer.appendCodePoint(socket.getInputStream().read());
        }
        return socket;
    }

    /** Sends the text and returns all that comes until the node hangs up. */
    private static String rest(Socket socket, String text) throws IOException {
        try (socket) {
            socket.getOutputStream().write(text.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    private static Socket connect(int port) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(30_000);
        return socket;
    }

    private Node start(String... overrides) throws IOException {
        Stream<String> ports = Stream.of(
                "nodename=test@127.0.0.1:" + linkPort,
                "listener.http.internal=127.0.0.1:" + httpPort,
                "listener.protobuf.internal=127.0.0.1:" + pbPort);
        return Node.start(
                NodeSettings.of(Stream.concat(ports, Stream.of(overrides)).toArray(String[]::new)), directory);
    }

    private HttpRequest.Builder request() {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + httpPort + "/buckets/b/keys/k"))
                .version(HttpClient.Version.HTTP_1_1);
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
        return HttpClient.newHttpClient().send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
