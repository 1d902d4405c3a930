package dev.rondel.lab.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.Endpoint;
import dev.rondel.config.NodeSettings;
import dev.rondel.ring.NodeId;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(OS.LINUX)
@DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "a quick build makes no tarball")
class TarballIT {
    private static final int NODES = 3;

    @TempDir
    Path elsewhere;

    /** One cluster shows three things, as it is slow to start. */
    @Test
    void unpackedElsewhereItRunsTheFirstScreenDrainsAndTalksOnlyToItsOwnNodes() throws Exception {
        Path logs = Checkout.scratch("tarball");
        NetworkTrace trace = new NetworkTrace(logs.resolve("strace.log"));
        List<String> wrapper = trace.wrapper();
        Path root = unpack(logs);
        try (FirstScreen screen = new FirstScreen(root, logs, wrapper)) {
            assertThat(screen.tryCommands()).containsSubsequence("hello\n", "ann", "dev3@127.0.0.1");

            Set<InetSocketAddress> configured = configuredIn(root);
            Patience.await("gossip, the last part to start").until(() -> !configured.containsAll(trace.destinations()));
            checkThatSigtermDrains(root.resolve("dev/node1"));
            screen.dev().awaitLines("dev1@", 2);
            assertThat(screen.dev().output()).contains("stopped with exit code 143");
            screen.dev().handle().children().forEach(ProcessHandle::destroy);
            Child.awaitEnd(screen.dev().handle());

            // Besides its configured ports, each node listens on one free port for gossip.
            assertThat(trace.listeners())
                    .containsAll(configured)
                    .allMatch(listener -> listener.getAddress().isLoopbackAddress());
            assertThat(trace.destinations()).isSubsetOf(trace.listeners());
        }
        for (int k = 1; k <= NODES; k++) {
            assertThat(Files.readString(root.resolve("dev/node" + k + "/log/rondel.log")))
                    .containsSubsequence("Stopping", "Stopped")
                    .doesNotContain("ERROR", "unanswered");
        }
    }

    /** The node's "100 Continue" shows that the put is under way, and its body goes only once the node is stopping. */
    private static void checkThatSigtermDrains(Path node) throws IOException {
        Endpoint http = NodeSettings.load(node, List.of()).httpListener();
        try (Socket put = new Socket(http.host(), http.port())) {
            put.setSoTimeout((int) Patience.LIMIT.toMillis());
            Writer out = new OutputStreamWriter(put.getOutputStream(), UTF_8);
            BufferedReader in = new BufferedReader(new InputStreamReader(put.getInputStream(), UTF_8));
            out.append("PUT /buckets/notes/keys/last HTTP/1.1\r\nContent-Type: text/plain\r\n")
                    .append("Content-Length: 3\r\nExpect: 100-continue\r\n\r\n")
                    .flush();
            assertThat(in.readLine()).isEqualTo("HTTP/1.1 100 Continue");

            long pid =
                    Long.parseLong(Files.readString(node.resolve("rondel.pid")).strip());
            ProcessHandle.of(pid).orElseThrow().destroy();
            Patience.await("the drain").until(() -> statusOf("http://" + http + "/ready") == 503);
            out.append("bye").flush();
            assertThat(in.lines()).contains("HTTP/1.1 204 No Content");
        }
    }

    private static int statusOf(String url) throws IOException {
        HttpURLConnection request = (HttpURLConnection) URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
        request.setRequestProperty("Connection", "close");
        return request.getResponseCode();
    }

    private Path unpack(Path logs) throws Exception {
        Path root = Files.createDirectory(elsewhere.resolve("with a space"));
        String tarball = Checkout.resolve("tools/target/rondel.tar.gz").toString();
        Child.run(new ProcessBuilder("tar", "-xzf", tarball, "--strip-components=1").directory(root.toFile()), logs);
        try (JarFile jar = new JarFile(root.resolve("rondel.jar").toFile())) {
            assertThat(jar.getManifest()
                            .getMainAttributes()
                            .getValue("Class-Path")
                            .split(" "))
                    .allSatisfy(library -> assertThat(root.resolve(library)).isRegularFile());
        }
        assertThat(List.of("LICENSE", "docs/install.md", "examples/bank", "config/samples", "packaging/Dockerfile"))
                .allSatisfy(path -> assertThat(root.resolve(path)).exists());
        return root;
    }

    private static Set<InetSocketAddress> configuredIn(Path root) {
        Set<InetSocketAddress> addresses = new HashSet<>();
        for (int k = 1; k <= NODES; k++) {
            NodeSettings settings = NodeSettings.load(root.resolve("dev/node" + k), List.of());
            NodeId name = settings.nodeName(NodeId::parse);
            addresses.add(new InetSocketAddress(name.host(), name.port()));
            for (Endpoint listener : List.of(settings.pbListener(), settings.httpListener())) {
                addresses.add(new InetSocketAddress(listener.host(), listener.port()));
            }
        }
        return addresses;
    }
}
