package dev.rondel.lab.formats;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.rondel.config.Endpoint;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.process.Checkout;
import dev.rondel.lab.process.Child;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.pb.Login;
import dev.rondel.server.backup.Backup;
import dev.rondel.server.security.Certificates;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Writes the {@link Sample} to three real nodes, and zips their files and two backups. Node 1 ends with a clean stop,
 * hints and a lock; node 2 is killed with rows that only its log has; node 3 has missed the last changes.
 */
public final class GoldenWriter {
    /** Files that hold no data, and that a start makes again. */
    private static final Pattern SCRATCH = Pattern.compile("spare|worn|ballast|lock|LOCK|LOG.*");

    private GoldenWriter() {}

    public static void main(String[] arguments) throws IOException {
        Path zip = Path.of(arguments[0]);
        if (Files.exists(zip)) throw new IOException(zip + " exists, and a golden file is never replaced");
        try (Cluster cluster = Cluster.unformed("golden", 3)) {
            Path root = cluster.directory();
            for (NodeProcess node : cluster.nodes())
                Files.writeString(
                        conf(node),
                        "storage.segment_size = 1MB\nring_size = " + VirtualCluster.RING_SIZE + "\n",
                        APPEND);
            addUsers(cluster.node(1), root.resolve("certs"));
            form(cluster);
            Properties held = fill(cluster, root.resolve("backups"));
            try (Writer out = Files.newBufferedWriter(root.resolve("held.properties"))) {
                held.store(out, null);
            }
            zip(
                    root,
                    List.of("held.properties", "backups", "node1/members", "node1/data", "node2/data", "node3/data"),
                    zip);
        }
        System.out.printf("Wrote %s: %d bytes%n", zip, Files.size(zip));
    }

    /** Only a node with certificates takes users. None of its keys goes into the zip. */
    private static void addUsers(NodeProcess node, Path directory) throws IOException {
        Certificates certificates = new Certificates(directory, Duration.ofDays(1));
        certificates.createAuthority();
        certificates.createNode("node", List.of("localhost", "127.0.0.1"));
        certificates.createClient("root");
        String plain = Files.readString(conf(node));
        Files.writeString(conf(node), plain + """
                ssl.certfile = "../certs/node.crt"
                ssl.keyfile = "../certs/node.key"
                ssl.cacertfile = "../certs/ca.crt"
                """);
        Path log = node.directory().resolve("log");
        try (Child secured =
                Child.start(Checkout.rondel("start", "--dir", node.directory().toString(), "--supervised"), log)) {
            secured.awaitLines("ready", 1);
            Login root = Login.withCertificate(
                    "root", directory.resolve("root.crt"), directory.resolve("root.key"), directory.resolve("ca.crt"));
            try (Connection connection = Connection.open(node.pb(), Patience.LIMIT, root)) {
                for (String command : List.of(
                        "add-group staff",
                        "add-user ann password=golden groups=staff",
                        "add-source ann 127.0.0.0/8 password",
                        "grant riak_kv.get,riak_kv.put on default carts to staff",
                        "disable")) {
                    AdminResp answer = connection.admin(List.of(("security " + command).split(" ")));
                    if (!answer.getOk()) throw new IOException(command + " failed: " + answer.getText());
                }
            }
            secured.finish();
        }
        Files.writeString(conf(node), plain);
    }

    private static void form(Cluster cluster) throws IOException {
        Cluster.start(cluster.nodes());
        for (int k = 2; k <= 3; k++)
            client(cluster.node(k)).admin("cluster", "join", cluster.node(1).name());
        Patience.await("the joins")
                .until(
                        () -> cluster.node(1).ask("member-status").getText(),
                        text -> text.contains("node2") && text.contains("node3"));
        client(cluster.node(1)).admin("cluster", "plan");
        client(cluster.node(1)).admin("cluster", "commit");
        Cluster.awaitSettled(cluster.nodes());
    }

    private static Properties fill(Cluster cluster, Path backups) throws IOException {
        Client client = client(cluster.node(1));
        Sample sample = new Sample(client, new Properties());
        for (int k = 1; k <= 3; k++)
            sample.held().put("node" + k, cluster.node(k).name());
        sample.write();
        Backup.take(client.remote(), backups, progress -> {});
        // A restart finishes a segment, which then gets a hint file, and flushes the rows to a table.
        cluster.nodes().forEach(NodeProcess::stop);
        cluster.heal();
        cluster.node(3).stop();
        sample.change();
        Backup.take(client.remote(), backups, progress -> {});
        cluster.node(2).pause();
        sample.leaveLock();
        cluster.node(2).kill();
        cluster.node(1).stop();
        sample.held().put("millis", Long.toString(System.currentTimeMillis()));
        return sample.held();
    }

    private static Client client(NodeProcess node) {
        return new Client((protocol, sent) -> {
            Endpoint endpoint = Endpoint.parse(protocol == Door.Protocol.PB ? node.pbEndpoint() : node.httpEndpoint());
            try (Socket socket = new Socket(endpoint.host(), endpoint.port())) {
                socket.setSoTimeout((int) Patience.LIMIT.toMillis());
                socket.getOutputStream().write(sent.toArray());
                socket.shutdownOutput();
                return Bytes.wrap(socket.getInputStream().readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private static Path conf(NodeProcess node) {
        return node.directory().resolve("rondel.conf");
    }

    private static void zip(Path root, List<String> trees, Path zip) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip, StandardOpenOption.CREATE_NEW))) {
            for (String tree : trees) {
                try (Stream<Path> paths = Files.walk(root.resolve(tree))) {
                    for (Path file : paths.filter(Files::isRegularFile).sorted().toList()) {
                        if (SCRATCH.matcher(file.getFileName().toString()).matches()) continue;
                        out.putNextEntry(new ZipEntry(root.relativize(file).toString()));
                        Files.copy(file, out);
                    }
                }
            }
        }
    }
}
