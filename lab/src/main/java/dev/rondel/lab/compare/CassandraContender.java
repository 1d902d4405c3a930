package dev.rondel.lab.compare;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.config.DriverConfigLoader;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.datastax.oss.driver.api.core.metadata.Node;
import dev.rondel.lab.process.Checkout;
import dev.rondel.lab.process.Child;
import dev.rondel.lab.process.Patience;
import dev.rondel.lab.ycsb.RecordStore;
import dev.rondel.ring.sim.FreePorts;
import dev.rondel.tools.bench.DataTypeStore;
import dev.rondel.tools.bench.ObjectStore;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three Cassandra nodes on free loopback ports, set up by {@code lab/cassandra}, with quorum reads and writes. */
final class CassandraContender implements Contender {
    private static final Path SETTINGS = Checkout.resolve("lab/cassandra");
    private static final Duration START_LIMIT = Duration.ofMinutes(5);

    private final Executor loop;
    private final Path directory;
    private final int basePort = FreePorts.block(2 * NODES);
    private final List<Child> nodes = new ArrayList<>();
    private final CqlSession session;
    private int keySpaces;

    CassandraContender(Executor loop) throws IOException {
        this.loop = loop;
        Downloads.Cassandra installed = Downloads.cassandra();
        directory = Checkout.scratch("compare-cassandra");
        for (int i = 0; i < NODES; i++) nodes.add(Child.start(command(installed, i), directory));
        for (Child node : nodes) {
            Patience.await("Cassandra to serve; its logs are in " + directory)
                    .atMost(START_LIMIT)
                    .failFast(
                            "a node has died; see " + directory,
                            () -> !servers().stream().allMatch(ProcessHandle::isAlive))
                    .until(() -> serves(node.output()));
        }
        session = connect();
        Patience.await("the driver to reach every node").until(() -> reachable().size() == NODES);
        CassandraStore.SCHEMA.forEach(this::define);
    }

    @Override
    public String name() {
        return "Cassandra "
                + session.getMetadata().getNodes().values().iterator().next().getCassandraVersion();
    }

    @Override
    public List<ProcessHandle> servers() {
        return nodes.stream().map(Child::handle).toList();
    }

    @Override
    public ObjectStore objects() {
        return newKeySpace();
    }

    @Override
    public Optional<DataTypeStore> dataTypes(String type) {
        return Optional.of(newKeySpace());
    }

    @Override
    public RecordStore records() {
        String table = "bench.records" + keySpaces++;
        define(CassandraRecords.schema(table));
        return new CassandraRecords(session, table);
    }

    @Override
    public void close() throws IOException {
        session.close();
        nodes.forEach(Child::close);
        Checkout.delete(directory.resolve("data"));
    }

    private CassandraStore newKeySpace() {
        return new CassandraStore(session, loop, keySpaces++ + "/");
    }

    /** Waits until each node has the change. The driver's own wait can end sooner, when nodes share an address. */
    private void define(String change) {
        session.execute(change);
        SimpleStatement version = SimpleStatement.newInstance("SELECT schema_version FROM system.local")
                .setConsistencyLevel(ConsistencyLevel.ONE);
        Patience.await("the nodes to agree on " + change)
                .until(() -> reachable().stream()
                                .flatMap(node -> session.execute(version.setNode(node)).all().stream())
                                .map(row -> row.getUuid(0))
                                .distinct()
                                .count()
                        == 1);
    }

    private List<Node> reachable() {
        return session.getMetadata().getNodes().values().stream()
                .filter(node -> node.getOpenConnections() > 0)
                .toList();
    }

    private static boolean serves(String log) {
        return log.contains("Starting listening for CQL clients")
                && log.lines()
                                .filter(line -> line.endsWith(" is now UP"))
                                .map(line -> line.substring(line.lastIndexOf(':')))
                                .distinct()
                                .count()
                        >= NODES - 1;
    }

    private CqlSession connect() {
        var options = DriverConfigLoader.programmaticBuilder()
                // Under V5 the driver drops a connection on some timeouts.
                .withString(DefaultDriverOption.PROTOCOL_VERSION, "V4")
                .withString(DefaultDriverOption.REQUEST_CONSISTENCY, "QUORUM")
                .withInt(DefaultDriverOption.REQUEST_PAGE_SIZE, Integer.MAX_VALUE)
                .withInt(DefaultDriverOption.NETTY_IO_SIZE, 1)
                .withInt(DefaultDriverOption.NETTY_IO_SHUTDOWN_QUIET_PERIOD, 0)
                .withInt(DefaultDriverOption.NETTY_ADMIN_SHUTDOWN_QUIET_PERIOD, 0)
                // A frozen node would miss a heartbeat, and lose its connection.
                .withDuration(DefaultDriverOption.HEARTBEAT_INTERVAL, Duration.ZERO)
                .withDuration(DefaultDriverOption.METADATA_SCHEMA_WINDOW, Duration.ofMillis(50));
        for (var timeout : List.of(
                DefaultDriverOption.REQUEST_TIMEOUT,
                DefaultDriverOption.CONNECTION_INIT_QUERY_TIMEOUT,
                DefaultDriverOption.CONTROL_CONNECTION_AGREEMENT_TIMEOUT,
                DefaultDriverOption.METADATA_SCHEMA_REQUEST_TIMEOUT)) options.withDuration(timeout, Patience.LIMIT);
        return CqlSession.builder()
                .addContactPoint(new InetSocketAddress(InetAddress.getLoopbackAddress(), clientPort(0)))
                .withLocalDatacenter("dc1")
                .withConfigLoader(options.build())
                .build();
    }

    private ProcessBuilder command(Downloads.Cassandra installed, int i) throws IOException {
        Path home = directory.resolve("data/n" + i);
        Path triggers = Files.createDirectories(home.resolve("triggers"));
        String seeds = IntStream.range(0, NODES)
                .mapToObj(n -> "127.0.0.1:" + storagePort(n))
                .collect(Collectors.joining(","));
        Path yaml = Files.writeString(
                home.resolve("cassandra.yaml"),
                Files.readString(SETTINGS.resolve("cassandra.yaml"))
                        .replace("@TOKEN@", Long.toString(Long.MIN_VALUE + i * Long.divideUnsigned(-1, NODES)))
                        .replace("@SEEDS@", seeds)
                        .replace("@STORAGE_PORT@", Integer.toString(storagePort(i)))
                        .replace("@CLIENT_PORT@", Integer.toString(clientPort(i)))
                        .replace("@DIR@", home.toString()));
        return new ProcessBuilder(
                        Downloads.javaForCassandra().toString(),
                        "@" + SETTINGS.resolve("jvm.options"),
                        "-XX:CompileCommandFile=" + installed.compilerHints(),
                        "-javaagent:" + installed.agent(),
                        "-Dcassandra.config=" + yaml.toUri(),
                        "-Dcassandra.storagedir=" + home,
                        "-Dcassandra.triggers_dir=" + triggers,
                        "-cp",
                        SETTINGS + File.pathSeparator + installed.jars().resolve("*"),
                        "org.apache.cassandra.service.CassandraDaemon")
                .directory(home.toFile());
    }

    private int clientPort(int i) {
        return basePort + 2 * i;
    }

    private int storagePort(int i) {
        return basePort + 2 * i + 1;
    }
}
