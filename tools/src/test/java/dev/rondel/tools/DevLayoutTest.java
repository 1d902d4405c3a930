package dev.rondel.tools;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.config.NodeSettings;
import dev.rondel.ring.NodeId;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DevLayoutTest {
    @TempDir
    Path dir;

    private final int base = freeBasePort();

    /** A base port whose first three nodes' ports are free, below the range that the system hands out. */
    static int freeBasePort() {
        return IntStream.iterate(21_000, base -> base < 30_000, base -> base + 300)
                .filter(base ->
                        IntStream.of(0, 11, 12, 100, 111, 112, 200, 211, 212).allMatch(offset -> isFree(base + offset)))
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = listen(port)) {
            return socket.isBound();
        } catch (IOException busy) {
            return false;
        }
    }

    private static ServerSocket listen(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }

    private NodeSettings savedBy(String node) {
        return NodeSettings.load(dir.resolve(node), List.of());
    }

    @Test
    void aNodesFileHoldsAllThatItNeedsToStartAlone() throws IOException {
        DevLayout.prepare(dir, null, base, List.of("storage.sync=interval"));
        NodeSettings third = savedBy("node3");
        assertThat(third.pbListener().port()).isEqualTo(base + 200);
        assertThat(third.httpListener().port()).isEqualTo(base + 211);
        assertThat(third.nodeName(NodeId::parse)).isEqualTo(new NodeId("dev3", "127.0.0.1", base + 212));
        assertThat(third.sync()).isEqualTo(NodeSettings.Sync.INTERVAL);
    }

    @Test
    void aSecondRunKeepsPortsSettingsAndEdits() throws IOException {
        DevLayout.prepare(dir, 2, base, List.of("ring_size=16", "transfer_limit=3"));
        Path file = dir.resolve("node2/rondel.conf");
        Files.writeString(file, "anti_entropy = passive # mine", StandardOpenOption.APPEND);

        assertThat(DevLayout.prepare(dir, null, null, List.of("transfer_limit=4")))
                .extracting(node -> node.settings().pbListener().port())
                .containsExactly(base, base + 100);
        assertThat(file).content().contains("ring_size = 16", "# mine").containsOnlyOnce("transfer_limit");
        assertThat(savedBy("node2").transferLimit()).isEqualTo(4);
    }

    @Test
    void anAddedNodeTakesTheClustersSettings() throws IOException {
        DevLayout.prepare(dir, 1, base, List.of("ring_size=16"));
        DevLayout.prepare(dir, 2, null, List.of());
        assertThat(savedBy("node2").ringSize()).isEqualTo(16);
        assertThat(savedBy("node2").pbListener().port()).isEqualTo(base + 100);
    }

    @Test
    void aClusterCannotShrinkOrMove() throws IOException {
        DevLayout.prepare(dir, 2, base, List.of());
        assertThatThrownBy(() -> DevLayout.prepare(dir, 1, null, List.of())).hasMessageContaining("of 2 nodes");
        assertThatThrownBy(() -> DevLayout.prepare(dir, 2, base + 1, List.of()))
                .hasMessageContaining("base port " + base);
    }

    @Test
    void aRefusedRunWritesNothing() throws IOException {
        try (ServerSocket busy = listen(base + 111)) {
            assertThatThrownBy(() -> DevLayout.prepare(dir, 3, base, List.of()))
                    .hasMessageContaining("127.0.0.1:%d (listener.http.internal of dev2", busy.getLocalPort());
        }
        assertThatThrownBy(() -> DevLayout.prepare(dir, 3, base, List.of("gossip.port=" + (base + 11))))
                .hasMessageContaining("is named twice");
        assertThatThrownBy(() -> DevLayout.prepare(dir, 3, base, List.of("nodename=nobody")))
                .hasMessageStartingWith("--set nodename=nobody: nodename 'nobody' is not a node name");
        assertThat(dir).isEmptyDirectory();
    }
}
