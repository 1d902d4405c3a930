package dev.rondel.server;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;

import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Roster;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cluster's {@link Roster}, in a text file beside the data directory, so that it outlives a loss of the data. It is
 * the same on every member, and a node that is alone or has left has none.
 */
final class RosterFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RosterFile.class);
    private static final String FORMAT = "1";
    private static final String HEADING = "format " + FORMAT + ", cluster ";
    private static final Pattern ANY_HEADING = Pattern.compile("format (\\d{1,9})");
    private static final long CLOSE_SECONDS = 10;

    private final Path file;
    private final @Nullable Roster found;
    private final ExecutorService writer =
            Executors.newSingleThreadExecutor(new DefaultThreadFactory("rondel-roster", true));
    private @Nullable Roster kept;

    RosterFile(Path directory) throws IOException {
        file = directory.resolve("members");
        found = Files.exists(file) ? read() : null;
        kept = found;
    }

    /** Tells the cluster, which must not have started, what the file holds, and keeps the file current from then on. */
    void follow(Cluster cluster) {
        if (found != null && cluster.recall(found)) {
            LOG.warn(
                    "This node has lost its data, and will serve once it reaches its cluster {}. If that is gone for good, delete {} and restart",
                    found.members(),
                    file);
        }
        cluster.subscribe(new Cluster.Listener() {
            @Override
            public void stateChanged() {
                Roster now = Roster.of(cluster.state());
                if (cluster.hasLeft()) keep(null);
                else if (cluster.isReady()) keep(now.members().size() > 1 ? now : null);
            }
        });
    }

    private void keep(@Nullable Roster roster) {
        if (Objects.equals(roster, kept)) return;
        kept = roster;
        writer.execute(() -> {
            try {
                if (roster == null) Files.deleteIfExists(file);
                else write(roster);
            } catch (IOException failure) {
                LOG.warn("Could not update {}: {}", file, failure.toString());
            }
        });
    }

    void write(Roster roster) throws IOException {
        List<String> lines = Stream.concat(
                        Stream.of(HEADING + Long.toHexString(roster.clusterId())),
                        roster.members().stream().map(NodeId::toString))
                .toList();
        Path draft = Files.write(file.resolveSibling("members.new"), lines, CREATE, TRUNCATE_EXISTING, SYNC);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    Roster read() throws IOException {
        try {
            List<String> lines = Files.readAllLines(file);
            Matcher format = ANY_HEADING.matcher(lines.isEmpty() ? "" : lines.getFirst());
            if (format.lookingAt() && !format.group(1).equals(FORMAT)) {
                throw new IOException("%s has format version %s, but this release reads only version %s"
                        .formatted(file, format.group(1), FORMAT));
            }
            if (lines.isEmpty() || !lines.getFirst().startsWith(HEADING))
                throw new IllegalArgumentException("it does not start with '" + HEADING + "'");
            return new Roster(
                    Long.parseUnsignedLong(lines.getFirst().substring(HEADING.length()), 16),
                    lines.stream().skip(1).map(NodeId::parse).toList());
        } catch (IllegalArgumentException | CharacterCodingException garbled) {
            throw new IOException(
                    "%s cannot be read (%s); copy it from another member, or delete it"
                            .formatted(file, garbled.getMessage()),
                    garbled);
        }
    }

    /** Waits for the last write. */
    @Override
    public void close() {
        writer.shutdown();
        try {
            if (!writer.awaitTermination(CLOSE_SECONDS, TimeUnit.SECONDS)) LOG.warn("{} may be out of date", file);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
