package dev.rondel.tools;

import static dev.rondel.tools.CommandFailure.mistake;

import dev.rondel.config.NodeSettings;
import dev.rondel.ring.NodeId;
import dev.rondel.server.Partition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The directories, names and ports of a {@code dev} cluster. */
final class DevLayout {
    private static final int DEFAULT_NODES = 3;
    private static final int MOST_NODES = 32;
    private static final int DEFAULT_BASE_PORT = 8087;
    private static final int HTTP_OFFSET = 11;
    private static final int LINK_OFFSET = 12;
    private static final int PORTS_PER_NODE = 100;

    private DevLayout() {}

    /** Makes or updates each node's settings file. If anything is wrong, it refuses before writing any. */
    static List<DevNode> prepare(
            Path dir, @Nullable Integer wanted, @Nullable Integer basePort, List<String> assignments)
            throws IOException {
        int existing = countIn(dir);
        int count = nodeCount(dir, existing, wanted);
        int base = basePort(dir, existing > 0, basePort);
        if (base < 1 || base > 0xffff - LINK_OFFSET - PORTS_PER_NODE * (count - 1)) {
            throw mistake("--base-port %d puts ports outside 1 to 65535".formatted(base));
        }

        Ports ports = new Ports();
        Map<DevNode, List<String>> changes = new LinkedHashMap<>();
        for (int k = 1; k <= count; k++) {
            boolean isNew = k > existing;
            List<String> change = new ArrayList<>(isNew ? addresses(k, base) : List.of());
            change.addAll(assignments);
            // A node that is added later starts from the first one's settings, as ring_size must agree.
            NodeSettings settings = NodeSettings.load(home(dir, isNew ? 1 : k).path(), change);
            ports.claim(settings, existing > 0 ? "Is this cluster running already?" : "Try another --base-port.");
            changes.put(new DevNode(home(dir, k), settings), change);
        }
        for (var change : changes.entrySet()) {
            NodeDirectory home = change.getKey().home();
            home.create();
            if (existing > 0 && Files.notExists(home.settingsFile())) {
                Files.copy(home(dir, 1).settingsFile(), home.settingsFile());
            }
            home.save(change.getValue());
            Partition.write(home.path(), List.of());
            Files.deleteIfExists(home.restartRequest());
        }
        return List.copyOf(changes.keySet());
    }

    /** The nodes that an earlier {@link #prepare} made. */
    static List<DevNode> existing(Path dir) {
        return IntStream.rangeClosed(1, countIn(dir))
                .mapToObj(k ->
                        new DevNode(home(dir, k), NodeSettings.load(home(dir, k).path(), List.of())))
                .toList();
    }

    private static int countIn(Path dir) {
        int count = 0;
        while (Files.exists(home(dir, count + 1).settingsFile())) count++;
        return count;
    }

    private static int nodeCount(Path dir, int existing, @Nullable Integer wanted) {
        if (wanted == null) return existing > 0 ? existing : DEFAULT_NODES;
        if (wanted < 1 || wanted > MOST_NODES) throw mistake("--nodes takes 1 to " + MOST_NODES);
        if (wanted >= existing) return wanted;
        throw mistake(
                "%s holds a cluster of %d nodes; leave out --nodes, or use another --dir".formatted(dir, existing));
    }

    private static int basePort(Path dir, boolean resuming, @Nullable Integer wanted) {
        if (!resuming) return wanted != null ? wanted : DEFAULT_BASE_PORT;
        NodeId first = NodeSettings.load(home(dir, 1).path(), List.of()).nodeName(NodeId::parse);
        int base = first.port() - LINK_OFFSET;
        if (wanted == null || wanted == base) return base;
        throw mistake("%s holds a cluster with base port %d, which its nodes' names fix; use another --dir"
                .formatted(dir, base));
    }

    private static List<String> addresses(int k, int base) {
        int pbPort = base + PORTS_PER_NODE * (k - 1);
        return List.of(
                "nodename=" + new NodeId("dev" + k, "127.0.0.1", pbPort + LINK_OFFSET),
                "listener.protobuf.internal=127.0.0.1:" + pbPort,
                "listener.http.internal=127.0.0.1:" + (pbPort + HTTP_OFFSET));
    }

    private static NodeDirectory home(Path dir, int k) {
        return new NodeDirectory(dir.resolve("node" + k));
    }
}
