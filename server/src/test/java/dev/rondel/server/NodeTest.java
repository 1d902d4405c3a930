package dev.rondel.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.config.NodeSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeTest {
    @TempDir
    Path directory;

    private final int linkPort = freePort();
    private final int httpPort = freePort();

    @Test
    void aValueStoredOverHttpSurvivesARestart() throws Exception {
        try (Node unused = start()) {
            HttpRequest.Builder put = request().header("Content-Type", "text/plain");
            assertThat(send(put.PUT(HttpRequest.BodyPublishers.ofString("hello")))
                            .statusCode())
                    .isEqualTo(204);
            assertThat(send(request()).body()).isEqualTo("hello");
        }
        try (Node unused = start()) {
            assertThat(send(request()).body()).isEqualTo("hello");
        }
    }

    @Test
    void aRefusedStartNamesItsCauseAndHoldsNothing() throws Exception {
        try (Node unused = start()) {
            assertThatThrownBy(() -> start("nodename=other@127.0.0.1:" + freePort()))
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
        try (Node unused = start()) {
            assertThat(send(request()).statusCode()).isEqualTo(404);
        }
    }

    private Node start(String... overrides) throws IOException {
        Stream<String> ports = Stream.of(
                "nodename=test@127.0.0.1:" + linkPort,
                "listener.http.internal=127.0.0.1:" + httpPort,
                "listener.protobuf.internal=127.0.0.1:" + freePort());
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

    private static int freePort() {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        } catch (IOException failure) {
            throw new AssertionError(failure);
        }
    }
}
