package dev.rondel.lab.process;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.NodeSettings;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** One node's directory and ports, and the process that currently runs it, if any. */
public final class NodeProcess {
    /** Where {@code rondel dev} puts a node's other ports, counted from its PB port. */
    static final int HTTP_OFFSET = 11;

    static final int LINK_OFFSET = 12;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path directory;
    private final int pbPort;
    private final Map<String, String> environment = new HashMap<>();
    private String host = "127.0.0.1";
    private @Nullable Path namespace;
    private @Nullable Child starting;
    private @Nullable ProcessHandle process;

    NodeProcess(Path directory, int pbPort) {
        this.directory = directory;
        this.pbPort = pbPort;
    }

    public Path directory() {
        return directory;
    }

    /** Variables that each later start adds to the process's environment. */
    public Map<String, String> environment() {
        return environment;
    }

    public Path settingsFile() {
        return directory.resolve(NodeSettings.FILE);
    }

    public InetSocketAddress pb() {
        return new InetSocketAddress(host, pbPort);
    }

    public InetSocketAddress http() {
        return new InetSocketAddress(host, pbPort + HTTP_OFFSET);
    }

    public String pbEndpoint() {
        return host + ":" + pbPort;
    }

    public String httpEndpoint() {
        return host + ":" + (pbPort + HTTP_OFFSET);
    }

    public Connection connect() throws IOException {
        return Connection.open(pb(), Patience.LIMIT);
    }

    public String name() throws IOException {
        try (Connection connection = connect()) {
            return connection.serverInfo().getNode().toStringUtf8();
        }
    }

    /** Runs {@code bin/rondel admin} against this node and returns what it prints. Throws if it fails. */
    public String admin(String... words) throws IOException {
        ProcessBuilder command = Checkout.rondel("admin", "--node", pbEndpoint());
        List<String> line = new ArrayList<>(command.command());
        line.addAll(List.of(words));
        return Child.run(command.command(line), directory.resolve("log"));
    }

    /** Runs an admin command without the cost of a process, for polling. */
    public AdminResp ask(String... words) throws IOException {
        try (Connection connection = connect()) {
            return connection.admin(List.of(words));
        }
    }

    /** One of the statistics that {@code status} shows. */
    public long stat(String name) throws IOException {
        JsonNode value = JSON.readTree(ask("status").getJson()).findValue(name);
        return requireNonNull(value, () -> "there is no statistic " + name).asLong();
    }

    /** As {@link #ask}, but throws if the command is refused. */
    public void order(String... words) throws IOException {
        AdminResp reply = ask(words);
        if (!reply.getOk()) throw new IllegalStateException(List.of(words) + " was refused: " + reply.getText());
    }

    /** Creates and activates a bucket type, whose properties are given as the members of a JSON object. */
    public void createType(String name, String properties) throws IOException {
        order("bucket-type", "create", name, "{\"props\":{" + properties + "}}");
        order("bucket-type", "activate", name);
    }

    public void commitPlan() throws IOException {
        order("cluster", "plan");
        order("cluster", "commit");
    }

    public boolean isRunning() {
        return process != null && process.isAlive();
    }

    public ProcessHandle process() {
        return requireNonNull(process, "the node was never started");
    }

    /** Runs {@code bin/rondel start} and waits until the node serves. */
    public void start() throws IOException {
        launch();
        awaitService();
    }

    /** SIGKILL. */
    public void kill() {
        end(ProcessHandle::destroyForcibly);
    }

    /** SIGTERM. */
    public void stop() {
        end(ProcessHandle::destroy);
    }

    /** SIGSTOP: the node's connections stay open and it answers nothing. */
    public void pause() throws IOException {
        signal("STOP");
    }

    public void resume() throws IOException {
        signal("CONT");
    }

    /** Makes each later start run in that network namespace, where the node has this address. */
    void moveInto(Path namespace, String address) throws IOException {
        Files.writeString(settingsFile(), Files.readString(settingsFile()).replace(host + ":", address + ":"));
        this.namespace = namespace;
        host = address;
    }

    void launch() throws IOException {
        // A supervised node exits when its input closes, so it cannot outlive even a test JVM that is killed.
        ProcessBuilder command = Checkout.rondel("start", "--dir", directory.toString(), "--supervised");
        if (namespace != null) {
            List<String> line = new ArrayList<>(List.of("nsenter", "--net=" + namespace));
            line.addAll(command.command());
            // Its address is not loopback, though nothing outside the run can reach it.
            line.add("--insecure");
            command.command(line);
        }
        command.environment().putAll(environment);
        starting = Child.start(command, directory.resolve("log"));
        process = starting.handle();
    }

    void awaitService() {
        if (starting != null) starting.awaitLines("ready", 1);
        starting = null;
        Patience.await(directory + " to serve")
                .until(() -> ask("wait-for-service").getOk());
    }

    /** Takes charge of the process that {@code rondel dev} started. */
    void adopt() throws IOException {
        process = ProcessHandle.of(Long.parseLong(
                        Files.readString(directory.resolve("rondel.pid")).strip()))
                .orElseThrow();
    }

    private void end(Consumer<ProcessHandle> how) {
        if (process == null) return;
        how.accept(process);
        Child.awaitEnd(process);
    }

    private void signal(String name) throws IOException {
        Child.signal(name, List.of(process()));
    }
}
