package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.commands.kv.FetchValue;
import com.basho.riak.client.core.RiakCluster;
import com.basho.riak.client.core.RiakNode;
import com.google.protobuf.ByteString;
import dev.rondel.config.NodeSettings;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.pb.Login;
import dev.rondel.pb.RpbDelReq;
import dev.rondel.pb.RpbGetBucketReq;
import dev.rondel.pb.RpbGetReq;
import dev.rondel.server.Node;
import dev.rondel.server.security.Certificates;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.Callable;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Nodes in this process, with certificates. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init") // Set before all tests.
class SecurityIT {
    private static final String HOST = "127.0.0.1";
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final ByteString B = ByteString.copyFromUtf8("b");

    /** Permissions, method, path, and any body. */
    private static final String HTTP_OPERATIONS = """
            riak_kv.put PUT /buckets/b/keys/k {}
            riak_kv.get GET /buckets/b/keys/k
            riak_kv.delete DELETE /buckets/b/keys/k
            riak_kv.put POST /types/sets/buckets/b/datatypes/k {"add":"x"}
            riak_kv.get GET /types/sets/buckets/b/datatypes/k
            riak_kv.get_preflist GET /buckets/b/keys/k/preflist
            riak_kv.list_keys GET /buckets/b/keys?keys=true
            riak_kv.list_buckets GET /buckets?buckets=true
            riak_kv.index GET /buckets/b/index/a_bin/x
            riak_core.get_bucket GET /buckets/b/props
            riak_core.set_bucket PUT /buckets/b/props {"props":{"r":1}}
            riak_core.set_bucket DELETE /buckets/b/props
            riak_core.get_bucket_type GET /types/sets/props
            riak_core.set_bucket_type PUT /types/sets/props {"props":{"r":1}}
            riak_kv.get,riak_kv.list_keys GET /types/txn/buckets/b/scan
            riak_kv.put POST /txn/write {"ops":[{"op":"create","type":"txn","bucket":"b","key":"k","value":"v"}]}
            riak_kv.get POST /txn/read {"keys":[{"type":"txn","bucket":"b","key":"k"}]}
            riak_kv.delete POST /txn/write {"ops":[{"op":"delete","type":"txn","bucket":"b","key":"k"}]}
            rondel.status GET /stats
            rondel.status GET /metrics
            rondel.console GET /console/console.js
            """;

    private record Member(String name, int pb, int http) {}

    private final List<Node> nodes = new ArrayList<>();
    private final KeyStore trusted = KeyStore.getInstance("PKCS12");
    private final SSLContext tls = SSLContext.getInstance("TLS");
    private Path home;
    private Member first;
    private Connection root;

    SecurityIT() throws Exception {}

    @BeforeAll
    void start(@TempDir Path directory) throws Exception {
        home = directory;
        Certificates certificates = new Certificates(home, Duration.ofDays(1));
        try (InputStream authority = Files.newInputStream(certificates.createAuthority())) {
            trusted.load(null, null);
            trusted.setCertificateEntry(
                    "ca", CertificateFactory.getInstance("X.509").generateCertificate(authority));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        tls.init(null, trust.getTrustManagers(), null);
        certificates.createNode("node", List.of(HOST, "localhost"));
        certificates.createClient("root");
        first = startNode(certified("node"));
        root = asRoot(first);
        admin("security add-source all 127.0.0.0/8 password");
        admin("security add-group staff");
        admin("security add-user app password=secret groups=staff");
    }

    @AfterAll
    void stop() throws IOException {
        root.close();
        nodes.forEach(Node::close);
    }

    @Test
    void eachOperationIsRefusedWithoutItsGrantAndAllowedWithIt() throws Exception {
        for (String line : HTTP_OPERATIONS.lines().toList()) {
            String[] words = line.split(" ", -1);
            check(words[0], () -> https(words[1] + " " + words[2], "app:secret", words.length > 3 ? words[3] : ""));
        }
        try (Connection app = open(first, Login.of("app", "secret", tls))) {
            check(
                    "riak_kv.get",
                    () -> app.get(RpbGetReq.newBuilder().setBucket(B).setKey(B).build()));
            check(
                    "riak_core.get_bucket",
                    () -> app.bucketProps(
                            RpbGetBucketReq.newBuilder().setBucket(B).build()));
            check("riak_kv.delete", () -> {
                app.delete(RpbDelReq.newBuilder().setBucket(B).setKey(B).build());
                return "";
            });
            check("rondel.status", () -> app.admin(List.of("member-status")));
            check("rondel.admin", () -> app.admin(List.of("bucket-type", "create", "t")));
            check("rondel.backup", () -> app.admin(List.of("backup", "nowhere")));
            check("rondel.security", () -> app.admin(List.of("security", "print-users")));
        }
    }

    @Test
    void bashosClientLogsInOverStartTls() throws Exception {
        admin("security add-user basho password=secret");
        admin("security grant riak_kv.get on default to basho");
        RiakNode node = new RiakNode.Builder()
                .withRemoteAddress(HOST)
                .withRemotePort(first.pb)
                .withAuth("basho", "secret", trusted)
                .build();
        RiakCluster cluster = new RiakCluster.Builder(node).build();
        cluster.start();
        RiakClient client = new RiakClient(cluster);
        try {
            assertThat(client.execute(new FetchValue.Builder(JavaClient.newKey("default")).build())
                            .isNotFound())
                    .isTrue();
            assertThatThrownBy(() -> client.execute(new FetchValue.Builder(JavaClient.newKey("sets")).build()))
                    .hasMessageContaining("Permission denied: User 'basho' does not have 'riak_kv.get' on sets/");
        } finally {
            var unused = client.shutdown();
        }
    }

    @Test
    void nothingIsServedWithoutALogin() throws Exception {
        try (Connection plain = Connection.open(new InetSocketAddress(LOOPBACK, first.pb), Patience.LIMIT)) {
            assertThatThrownBy(plain::ping).hasMessage("Security is enabled, please STARTTLS first");
        }
        assertThat(send(SocketFactory.getDefault(), "GET /ping", "Host: localhost", ""))
                .startsWith("HTTP/1.1 426");
        assertThat(send(SocketFactory.getDefault(), "GET /health", "Host: other.example", ""))
                .startsWith("HTTP/1.1 403");
        assertThat(https("GET /ping", "app:wrong", "")).startsWith("HTTP/1.1 401");
        assertThat(https("GET /ping", "root:secret", "")).startsWith("HTTP/1.1 401");
        assertThat(https("GET /ping", "app:secret", ""))
                .startsWith("HTTP/1.1 200")
                .contains("sandbox", "nosniff");
        assertThat(root.admin(List.of("security", "del-user", "root")).getOk()).isFalse();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(home.resolve("root.key"))))
                .isEqualTo("rw-------");
    }

    @Test
    void onlyANodeWithAClusterCertificateJoins() throws Exception {
        List<String> join = List.of("cluster", "join", first.name);
        assertThatThrownBy(() -> startNode(certified("root"))).hasMessageContaining("lacks OU=rondel-node");
        try (Connection stranger =
                Connection.open(new InetSocketAddress(LOOPBACK, startNode(List.of()).pb), Patience.LIMIT)) {
            assertThat(stranger.admin(join).getOk()).isFalse();
        }
        try (Connection second = asRoot(startNode(certified("node")))) {
            AdminResp joined = second.admin(join);
            assertThat(joined.getOk()).as(joined.getText()).isTrue();
        }
    }

    @Test
    void aNodeWithoutSecurityKeepsToLoopback() {
        assertThatThrownBy(() -> startNode(List.of("listener.http.internal=0.0.0.0:" + freePort())))
                .hasMessageContaining("--insecure");
    }

    private void check(String permissions, Callable<Object> operation) throws Exception {
        assertThat(outcomeOf(operation)).as(permissions).contains("Permission denied: User 'app'");
        admin("security grant " + permissions + " on any to staff");
        assertThat(outcomeOf(operation))
                .as(permissions)
                .doesNotContain("Permission denied", "HTTP/1.1 401", "Exception");
        admin("security revoke " + permissions + " on any from staff");
    }

    private static String outcomeOf(Callable<Object> operation) throws Exception {
        try {
            return operation.call().toString();
        } catch (IOException refusal) {
            return refusal.toString();
        }
    }

    private String https(String request, String credentials, String body) throws IOException {
        String basic = Base64.getEncoder().encodeToString(credentials.getBytes(StandardCharsets.UTF_8));
        return send(tls.getSocketFactory(), request, "Authorization: Basic " + basic, body);
    }

    private String send(SocketFactory sockets, String request, String header, String body) throws IOException {
        try (Socket socket = sockets.createSocket(HOST, first.http)) {
            socket.setSoTimeout((int) Patience.LIMIT.toMillis());
            String text = "%s HTTP/1.0\r\n%s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
                    .formatted(request, header, body.length(), body);
            socket.getOutputStream().write(text.getBytes(StandardCharsets.UTF_8));
            return new String(socket.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        }
    }

    private void admin(String command) throws IOException {
        AdminResp answer = root.admin(List.of(command.split(" ")));
        assertThat(answer.getOk()).as(answer.getText()).isTrue();
    }

    private Connection asRoot(Member node) throws IOException {
        return open(
                node,
                Login.withCertificate(
                        "root", home.resolve("root.crt"), home.resolve("root.key"), home.resolve("ca.crt")));
    }

    private static Connection open(Member node, Login login) throws IOException {
        return Connection.open(new InetSocketAddress(LOOPBACK, node.pb), Patience.LIMIT, login);
    }

    private static List<String> certified(String name) {
        return List.of(
                "ssl.certfile=../" + name + ".crt", "ssl.keyfile=../" + name + ".key", "ssl.cacertfile=../ca.crt");
    }

    private Member startNode(List<String> extra) throws IOException {
        Member member = new Member("n@" + HOST + ":" + freePort(), freePort(), freePort());
        List<String> settings = new ArrayList<>(List.of(
                "nodename=" + member.name,
                "ring_size=8",
                "bucket_types.sets.datatype=set",
                "bucket_types.txn.transactional=true",
                "listener.protobuf.internal=" + HOST + ":" + member.pb,
                "listener.http.internal=" + HOST + ":" + member.http));
        settings.addAll(extra);
        nodes.add(
                Node.start(NodeSettings.of(settings.toArray(String[]::new)), Files.createTempDirectory(home, "node")));
        return member;
    }

    private static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }
}
