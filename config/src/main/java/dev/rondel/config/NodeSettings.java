package dev.rondel.config;

import dev.rondel.crdt.codec.Bytes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One node's settings, all checked. Immutable. */
public final class NodeSettings {
    /** The name of the settings file in a node's directory. */
    public static final String FILE = "rondel.conf";

    /** When the log is fsynced. */
    public enum Sync {
        /** Before each acknowledgement. */
        ALWAYS,
        /** Once each {@link #syncInterval}. */
        INTERVAL
    }

    private final SettingsReader read;

    private NodeSettings(SettingsReader read) {
        this.read = read;
    }

    /**
     * Reads the directory's {@code rondel.conf}, if it has one, and then the {@code KEY=VALUE} assignments.
     *
     * @throws InvalidSettingsException naming every wrong setting
     */
    public static NodeSettings load(Path directory, List<String> assignments) {
        return new NodeSettings(new SettingsReader(SettingsSource.layered(directory.resolve(FILE), assignments)));
    }

    /** The defaults with {@code KEY=VALUE} assignments laid over them. */
    public static NodeSettings of(String... assignments) {
        return new NodeSettings(new SettingsReader(SettingsSource.assigned(List.of(assignments))));
    }

    /** The node's name, as read by a parser that throws IllegalArgumentException for a wrong one. */
    public <T> T nodeName(Function<String, T> parser) {
        try {
            return parser.apply((String) read.value(Setting.NODENAME));
        } catch (IllegalArgumentException e) {
            throw new InvalidSettingsException(read.placeOf(Setting.NODENAME) + ": nodename " + e.getMessage());
        }
    }

    /** Akka's port; 0 means any free one. */
    public int gossipPort() {
        return (Integer) read.value(Setting.GOSSIP_PORT);
    }

    public Endpoint pbListener() {
        return (Endpoint) read.value(Setting.PB_LISTENER);
    }

    public Endpoint httpListener() {
        return (Endpoint) read.value(Setting.HTTP_LISTENER);
    }

    /** PEM files, relative to the node's directory. */
    public record TlsFiles(String certificate, String key, String authority) {}

    /** Null if the node has no certificates. */
    public @Nullable TlsFiles tlsFiles() {
        List<String> paths = Stream.of(Setting.CERT_FILE, Setting.KEY_FILE, Setting.CA_FILE)
                .map(file -> (String) read.value(file))
                .toList();
        if (paths.stream().allMatch(String::isEmpty)) return null;
        if (paths.contains(""))
            throw new InvalidSettingsException("set all of ssl.certfile, ssl.keyfile and ssl.cacertfile, or none");
        return new TlsFiles(paths.get(0), paths.get(1), paths.get(2));
    }

    public int ringSize() {
        return (Integer) read.value(Setting.RING_SIZE);
    }

    public Sync sync() {
        return (Sync) read.value(Setting.SYNC);
    }

    public Duration syncInterval() {
        return (Duration) read.value(Setting.SYNC_INTERVAL);
    }

    /** The size of one file of the log. */
    public int segmentBytes() {
        return (Integer) read.value(Setting.SEGMENT_SIZE);
    }

    /** The largest value that may be stored, inclusive. */
    public int maxObjectBytes() {
        return (Integer) read.value(Setting.OBJECT_SIZE);
    }

    public int maxSiblings() {
        return (Integer) read.value(Setting.SIBLINGS);
    }

    /** The largest data type that is fetched whole, in one frame. */
    public int maxFetchBytes() {
        return (Integer) read.value(Setting.FETCH_SIZE);
    }

    public int maxConcurrentRequests() {
        return (Integer) read.value(Setting.CONCURRENT_REQUESTS);
    }

    /** Empty if none is set. */
    public String rack() {
        return (String) read.value(Setting.RACK);
    }

    public int transferLimit() {
        return (Integer) read.value(Setting.TRANSFER_LIMIT);
    }

    /** How long a tombstone stays before it may be reaped; null if for ever. */
    public @Nullable Duration deleteDelay() {
        return read.value(Setting.DELETE_MODE) instanceof Duration delay ? delay : null;
    }

    public boolean antiEntropy() {
        return (Boolean) read.value(Setting.ANTI_ENTROPY);
    }

    /** What is set on the type {@code default}. */
    public PropOverrides defaultType() {
        return read.defaultType();
    }

    /** The bucket types to create and activate, in order of name. */
    public SortedMap<Bytes, PropOverrides> bucketTypes() {
        return read.bucketTypes();
    }
}
