package dev.rondel.lab.process;

import dev.rondel.ring.sim.FreePorts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Real Rondel processes on free loopback ports. Closing it kills them and deletes their data, but not their logs. */
public final class Cluster implements AutoCloseable {
    private static final int PORTS_PER_NODE = 100;

    private final Path directory;
    private final int basePort;
    private final List<NodeProcess> nodes;
    private @Nullable Child dev;

    private Cluster(String name, int size) throws IOException {
        Path directory = Checkout.scratch(name);
        int basePort = FreePorts.block(size * PORTS_PER_NODE);
        this.directory = directory;
        this.basePort = basePort;
        this.nodes = IntStream.range(0, size)
                .mapToObj(i -> new NodeProcess(directory.resolve("node" + (i + 1)), basePort + i * PORTS_PER_NODE))
                .toList();
    }

    /** Runs {@code bin/rondel dev} until it is ready. */
    public static Cluster dev(String name, int size) throws IOException {
        Cluster cluster = new Cluster(name, size);
        cluster.runDev();
        return cluster;
    }

    /** Nodes that are configured, but neither started nor joined. */
    public static Cluster unformed(String name, int size) throws IOException {
        Cluster cluster = new Cluster(name, size);
        for (NodeProcess node : cluster.nodes) {
            Files.createDirectory(node.directory());
            Files.writeString(node.settingsFile(), """
                    nodename = "%s@127.0.0.1:%d"
                    listener.protobuf.internal = "%s"
                    listener.http.internal = "%s"
                    """.formatted(
                            node.directory().getFileName(),
                            node.pb().getPort() + NodeProcess.LINK_OFFSET,
                            node.pbEndpoint(),
                            node.httpEndpoint()));
        }
        return cluster;
    }

    /** Runs {@code bin/rondel dev} on this cluster's directory, which resumes it if it ran before. */
    public void runDev() throws IOException {
        if (dev != null) dev.close();
        dev = Child.start(
                Checkout.rondel(
                        "dev",
                        "--dir",
                        directory.toString(),
                        "--nodes",
                        Integer.toString(nodes.size()),
                        "--base-port",
                        Integer.toString(basePort)),
                directory);
        try {
            dev.awaitLines("ready", 1);
            for (NodeProcess node : nodes) node.adopt();
        } catch (IOException | RuntimeException e) {
            dev.close();
            throw e;
        }
    }

    /** Runs a control of {@code bin/rondel dev}, such as {@code partition 1 2,3}, and returns what it prints. */
    public String control(String... words) throws IOException {
        ProcessBuilder command =
                Checkout.rondel(Stream.concat(Stream.of("dev", "--dir", directory.toString()), Stream.of(words))
                        .toArray(String[]::new));
        return Child.run(command, directory);
    }

    public Path directory() {
        return directory;
    }

    public List<NodeProcess> nodes() {
        return nodes;
    }

    /** Node {@code k}, counted from 1. */
    public NodeProcess node(int k) {
        return nodes.get(k - 1);
    }

    /** The nodes' PB addresses, separated by commas. */
    public String pbEndpoints() {
        return nodes.stream().map(NodeProcess::pbEndpoint).collect(Collectors.joining(","));
    }

    /** Starts these nodes at once and waits until each serves. */
    public static void start(List<NodeProcess> nodes) throws IOException {
        for (NodeProcess node : nodes) node.launch();
        nodes.forEach(NodeProcess::awaitService);
    }

    /** Starts these nodes and makes one settled cluster of them. */
    public static void form(List<NodeProcess> nodes) throws IOException {
        start(nodes);
        NodeProcess first = nodes.getFirst();
        for (NodeProcess node : nodes.subList(1, nodes.size())) node.order("cluster", "join", first.name());
        first.commitPlan();
        awaitSettled(nodes);
    }

    public void killAll() {
        kill(nodes);
    }

    /** SIGKILL to each of these nodes before waiting for any, so that none has time to react. */
    public static void kill(List<NodeProcess> nodes) {
        nodes.stream()
                .filter(NodeProcess::isRunning)
                .forEach(node -> node.process().destroyForcibly());
        nodes.forEach(NodeProcess::kill);
    }

    /** Starts the nodes that are down and waits for the cluster to settle. */
    public void heal() throws IOException {
        start(nodes.stream().filter(node -> !node.isRunning()).toList());
        awaitSettled(nodes);
    }

    /** Waits, without reading any data, until these nodes agree on the ring and have nothing to hand over. */
    public static void awaitSettled(List<NodeProcess> nodes) {
        for (NodeProcess node : nodes) {
            awaitAnswer(node, "ringready", "TRUE");
            awaitAnswer(node, "ring-status", "No pending changes");
            awaitAnswer(node, "transfers", "No transfers active");
        }
    }

    @Override
    public void close() throws IOException {
        killAll();
        if (dev != null) dev.close();
        for (NodeProcess node : nodes) Checkout.delete(node.directory().resolve("data"));
    }

    private static void awaitAnswer(NodeProcess node, String command, String expected) {
        Patience.await("'%s' from %s of %s".formatted(expected, command, node.directory()))
                .until(() -> node.ask(command).getText(), text -> text.contains(expected));
    }
}
