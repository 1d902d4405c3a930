package dev.rondel.server;

import dev.rondel.ring.NodeId;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The pretended network fault of {@code rondel dev}: a file in a node's directory names the peers that the node is cut
 * off from. A node that starts without the file never looks for it.
 */
public final class Partition implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Partition.class);
    private static final String FILE = "cut-off-from";
    private static final long POLL_MILLIS = 100;

    private final Path file;
    private final Consumer<Set<NodeId>> cutOff;
    private final ScheduledExecutorService watcher =
            Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("rondel-partition", true));
    private String applied = "";

    /** The first call of {@code cutOff} is within this one, so a node that starts inside a partition stays there. */
    Partition(Path directory, Consumer<Set<NodeId>> cutOff) {
        this.file = directory.resolve(FILE);
        this.cutOff = cutOff;
        if (Files.notExists(file)) return;
        look();
        var _ = watcher.scheduleWithFixedDelay(this::look, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Cuts the node in the directory off from these peers, and from no others. */
    public static void write(Path directory, List<NodeId> peers) throws IOException {
        Path draft = Files.write(
                directory.resolve(FILE + ".new"),
                peers.stream().map(NodeId::toString).toList());
        Files.move(draft, directory.resolve(FILE), StandardCopyOption.ATOMIC_MOVE);
    }

    private void look() {
        String text = read();
        if (text.equals(applied)) return;
        applied = text;
        try {
            Set<NodeId> peers = text.lines()
                    .filter(line -> !line.isBlank())
                    .map(line -> NodeId.parse(line.strip()))
                    .collect(Collectors.toCollection(TreeSet::new));
            if (peers.isEmpty()) LOG.info("The partition is healed");
            else LOG.warn("Cutting the links to {}, as {} asks", peers, file);
            cutOff.accept(peers);
        } catch (IllegalArgumentException mistake) {
            LOG.warn("Ignoring {}: {}", file, mistake.getMessage());
        }
    }

    private String read() {
        try {
            return Files.readString(file).strip();
        } catch (IOException removed) {
            return "";
        }
    }

    @Override
    public void close() {
        watcher.shutdownNow();
    }
}
