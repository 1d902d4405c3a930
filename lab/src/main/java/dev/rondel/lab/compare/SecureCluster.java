package dev.rondel.lab.compare;

import static java.nio.file.StandardOpenOption.APPEND;

import dev.rondel.lab.process.Checkout;
import dev.rondel.lab.process.Child;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.pb.Login;
import dev.rondel.server.security.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A cluster's nodes, restarted with certificates: TLS for clients and between nodes. */
final class SecureCluster implements AutoCloseable {
    private final List<Child> nodes = new ArrayList<>();
    private final Login root;

    SecureCluster(Cluster cluster) throws IOException {
        Path files = Files.createDirectory(cluster.directory().resolve("certs"));
        Certificates certificates = new Certificates(files, Duration.ofDays(1));
        Path authority = certificates.createAuthority();
        certificates.createNode("node", List.of("127.0.0.1", "localhost"));
        certificates.createClient("root");
        root = Login.withCertificate("root", files.resolve("root.crt"), files.resolve("root.key"), authority);
        cluster.nodes().forEach(NodeProcess::stop);
        for (NodeProcess node : cluster.nodes()) {
            Files.writeString(node.settingsFile(), """

                    ssl.certfile = "../certs/node.crt"
                    ssl.keyfile = "../certs/node.key"
                    ssl.cacertfile = "../certs/ca.crt"
                    """, APPEND);
            var start = Checkout.rondel("start", "--dir", node.directory().toString(), "--supervised");
            nodes.add(Child.start(start, node.directory().resolve("log")));
        }
        nodes.forEach(node -> node.awaitLines("ready", 1));
    }

    Login root() {
        return root;
    }

    List<ProcessHandle> servers() {
        return nodes.stream().map(Child::handle).toList();
    }

    @Override
    public void close() {
        nodes.forEach(Child::close);
    }
}
