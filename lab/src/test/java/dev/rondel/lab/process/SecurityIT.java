package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.api.commands.kv.FetchValue;
import com.basho.riak.client.core.RiakCluster;
import com.basho.riak.client.core.RiakNode;
import dev.rondel.client.AccessDeniedException;
import dev.rondel.client.Content;
import dev.rondel.client.ObjectRef;
import dev.rondel.client.RondelClient;
import dev.rondel.config.NodeSettings;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.Connection;
import dev.rondel.pb.Login;
import dev.rondel.pb.MessageCode;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.sim.FreePorts;
import dev.rondel.server.Node;
import dev.rondel.server.admin.AdminCommand;
import dev.rondel.server.security.Certificates;
import dev.rondel.server.security.Permission;
import dev.rondel.txn.TxnId;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocket;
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

    /** Permissions, method, path, and any body. */
    private static final String HTTP_OPERATIONS = """
            riak_kv.put PUT /buckets/b/keys/k {}
            riak_kv.put POST /buckets/b/keys/k {}
            riak_kv.put POST /buckets/b/keys {}
            riak_kv.put PUT /types/default/buckets/b/keys/typed {}
            riak_kv.get GET /types/default/buckets/b/keys/typed
            riak_kv.put PUT /riak/b/old {}
            riak_kv.put POST /riak/b {}
            riak_kv.get GET /riak/b/old
            riak_kv.delete DELETE /riak/b/old
            riak_kv.get GET /buckets/b/keys/k
            riak_kv.delete DELETE /buckets/b/keys/k
            riak_kv.put POST /types/sets/buckets/b/datatypes/k {"add":"x"}
            riak_kv.put POST /types/sets/buckets/b/datatypes {"add":"x"}
            riak_kv.get GET /types/sets/buckets/b/datatypes/k
            riak_kv.get GET /types/sets/buckets/b/datatypes/k?member=x
            riak_kv.put POST /buckets/b/counters/n 1
            riak_kv.get GET /buckets/b/counters/n
            riak_kv.get_preflist GET /buckets/b/keys/k/preflist
            riak_kv.list_keys GET /buckets/b/keys?keys=true
            riak_kv.list_keys GET /buckets/b/keys?keys=stream
            riak_kv.list_keys GET /riak/b?keys=true
            riak_kv.list_buckets GET /buckets?buckets=true
            riak_kv.list_buckets GET /riak?buckets=stream
            riak_kv.index GET /buckets/b/index/a_bin/x
            riak_kv.index GET /buckets/b/index/a_bin/x/y?stream=true
            riak_core.get_bucket GET /riak/b
            riak_core.set_bucket PUT /riak/b {"props":{"r":1}}
            riak_core.get_bucket GET /buckets/b/props
            riak_core.set_bucket PUT /buckets/b/props {"props":{"r":1}}
            riak_core.set_bucket DELETE /buckets/b/props
            riak_core.get_bucket_type GET /types/sets/props
            riak_core.set_bucket_type PUT /types/sets/props {"props":{"r":1}}
            riak_kv.get,riak_kv.list_keys GET /types/txn/buckets/b/scan
            riak_kv.put POST /txn/write {"ops":[{"op":"create","type":"txn","bucket":"b","key":"k","value":"v"}]}
            riak_kv.get POST /txn/read {"keys":[{"type":"txn","bucket":"b","key":"k"}]}
            riak_kv.delete POST /txn/write {"condition":1,"ops":[{"op":"delete","type":"txn","bucket":"b","key":"k"}]}
            riak_kv.put GET /txn/ID
            rondel.status GET /stats
            rondel.status GET /metrics
            rondel.console GET /console
            rondel.console GET /console/console.js
            rondel.console GET /console/overview
            rondel.console,riak_kv.get GET /console/key?type=default&bucket=b&key=typed
            """;

    /** A permission and commands that need it. Only the first of each line is harmless enough to run. */
    private static final String ADMIN_COMMANDS = """
            rondel.status: member-status; ring-status; ringready; transfers; status; cluster status; handoff summary
            rondel.status: bucket-type list; bucket-type status t; dataset list; dataset export d; wait-for-service
            rondel.admin: bucket-type create t; bucket-type activate t; bucket-type update t {}
            rondel.admin: transfer-limit; compact; dataset create d txn/b; dataset delete d; down n; cluster plan
            rondel.admin: cluster clear; cluster commit; cluster join n; cluster leave; cluster replace m n
            rondel.admin: transfer-limit; cluster force-remove n; cluster force-replace m n
            rondel.admin: transfer-limit; cluster unsafe-recover-lost-majority
            rondel.backup: backup d; backup verify d; restore d; repair
            rondel.security: security status; security enable; security disable; security ciphers
            rondel.security: security print-users; security add-user u; security alter-user u; security del-user u
            rondel.security: security print-groups; security add-group g; security alter-group g; security del-group g
            rondel.security: security print-sources; security add-source u ::1/128 trust; security del-source u ::1/128
            rondel.security: security print-grants app; security grant p on any to u; security revoke p on any from u
            """;

    /** The PB calls that need no grant. */
    private static final Set<MessageCode> UNGUARDED = EnumSet.of(
            MessageCode.AUTH_REQ,
            MessageCode.PING_REQ,
            MessageCode.GET_CLIENT_ID_REQ,
            MessageCode.SET_CLIENT_ID_REQ,
            MessageCode.GET_SERVER_INFO_REQ,
            MessageCode.RING_REQ);

    private static final String DENIED = "Permission denied: User '%s' does not have '%s'";

    private interface Attempt {
        String outcomeFor(String user) throws Exception;
    }

    private interface Call {
        Object on(Connection connection) throws IOException;
    }

    private record Member(String name, int pb, int http) {}

    private final List<Node> nodes = new ArrayList<>();
    private final Map<Set<Permission>, String> users = new HashMap<>();
    private final Map<String, Connection> connections = new HashMap<>();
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

    @Test
    void alteringNothingIsRefused() throws IOException {
        assertThat(root.admin(words("security alter-user ghost")).getText()).startsWith("nothing to change");
    }

    @AfterAll
    void stop() throws IOException {
        root.close();
        for (Connection connection : connections.values()) connection.close();
        nodes.forEach(Node::close);
    }

    @Test
    void eachHttpOperationNeedsItsGrantsAndNoOthers() throws Exception {
        TxnId id = TxnId.random(System.currentTimeMillis() * 1000, new SplittableRandom(2));
        for (String line : HTTP_OPERATIONS.replace("/ID", "/" + id).lines().toList()) {
            String[] words = line.split(" ", -1);
            Attempt request = user -> https(words[1] + " " + words[2], user + ":", words.length > 3 ? words[3] : "");
            assertRefused(line, words[0], request);
            // 300 is a key with siblings, and 412 a transaction that ran and was aborted.
            assertThat(request.outcomeFor(userWith(parse(words[0]))))
                    .as(line)
                    .containsPattern("^HTTP/1.1 (20.|300|412) ");
        }
    }

    @Test
    void eachPbCallNeedsItsGrantsAndNoOthers() throws Exception {
        Set<MessageCode> covered = EnumSet.copyOf(UNGUARDED);
        for (PbOperations.Operation operation : PbOperations.all()) {
            covered.add(operation.code());
            assertRefused(operation.code().name(), operation.permissions(), overPb(operation::run));
            operation.run(connectionOf(userWith(parse(operation.permissions()))));
        }
        assertThat(EnumSet.complementOf(EnumSet.copyOf(covered)))
                .as("requests with no row in PbOperations")
                .noneMatch(code -> code.name().endsWith("_REQ"));
    }

    @Test
    void eachAdminCommandNeedsItsGrant() throws Exception {
        Set<AdminCommand> covered = EnumSet.noneOf(AdminCommand.class);
        for (String line : ADMIN_COMMANDS.lines().toList()) {
            List<String> parts = List.of(line.split("[:;] "));
            String permission = parts.get(0);
            for (String command : parts.subList(1, parts.size())) {
                covered.add(AdminCommand.of(words(command)));
                assertRefused(command, permission, overPb(connection -> connection.admin(words(command))));
            }
            connectionOf(userWith(parse(permission))).admin(words(parts.get(1)));
        }
        assertThat(EnumSet.complementOf(EnumSet.copyOf(covered)))
                .as("commands with no row")
                .isEmpty();
    }

    @Test
    void aGroupsGrantComesAndGoesOnAnOpenConnection() throws Exception {
        try (Connection app = open(first, Login.of("app", "secret", tls))) {
            admin("security grant rondel.status on any to staff");
            assertThat(app.admin(words("member-status")).getOk()).isTrue();
            admin("security revoke rondel.status on any from staff");
            assertThatThrownBy(() -> app.admin(words("member-status")))
                    .hasMessageContaining(DENIED, "app", "rondel.status");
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
            var _ = client.shutdown();
        }
    }

    /** {@link SecurityGuideIT} has it log in by password. */
    @Test
    void rondelsClientLogsInOverTlsByCertificate() throws Exception {
        try (RondelClient client = client(rootLogin())) {
            ObjectRef note = client.bucket("notes").object("k");
            note.put(Content.text("hello"));
            assertThat(note.get().value().orElseThrow().text()).isEqualTo("hello");
        }
        assertThatThrownBy(() -> {
                    try (RondelClient client = client(null)) {
                        client.ping();
                    }
                })
                .isInstanceOf(AccessDeniedException.class);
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
        Member uncertified = startNode(List.of());
        try (Connection stranger = Connection.open(new InetSocketAddress(LOOPBACK, uncertified.pb), Patience.LIMIT)) {
            assertThat(stranger.admin(join).getOk()).isFalse();
        }
        assertThat(root.admin(words("member-status")).getText())
                .contains(first.name)
                .doesNotContain(uncertified.name);
        try (Connection second = asRoot(startNode(certified("node")))) {
            AdminResp joined = second.admin(join);
            assertThat(joined.getOk()).as(joined.getText()).isTrue();
        }
    }

    @Test
    void theLinkTakesOnlyANodeCertificateFromTheClustersAuthority() throws Exception {
        Certificates foreign = new Certificates(home.resolve("foreign"), Duration.ofDays(1));
        foreign.createAuthority();
        foreign.createNode("node", List.of(HOST));

        shakeHandsOnTheLink(presenting("node"));
        assertThat(List.of(SslContextBuilder.forClient(), presenting("root"), presenting("foreign/node")))
                .allSatisfy(stranger -> assertThatThrownBy(() -> shakeHandsOnTheLink(stranger))
                        .isInstanceOfAny(SSLException.class, SocketException.class));
    }

    @Test
    void aNodeWithoutSecurityKeepsToLoopback() {
        assertThatThrownBy(() -> startNode(List.of("listener.http.internal=0.0.0.0:" + freePort())))
                .hasMessageContaining("--insecure");
    }

    /** For each of the permissions, a user who holds every other one that exists must be refused. */
    private void assertRefused(String name, String permissions, Attempt attempt) throws Exception {
        for (Permission lacking : parse(permissions)) {
            String user = userWith(EnumSet.complementOf(EnumSet.of(lacking)));
            assertThat(attempt.outcomeFor(user)).as(name).contains(DENIED.formatted(user, lacking));
        }
    }

    private Attempt overPb(Call call) {
        return user -> {
            try {
                return "served: " + call.on(connectionOf(user));
            } catch (IOException refusal) {
                return refusal.toString();
            }
        };
    }

    private String userWith(Set<Permission> permissions) throws IOException {
        if (!users.containsKey(permissions)) {
            String user = "user" + users.size();
            String list = permissions.stream().map(Permission::toString).collect(Collectors.joining(","));
            admin("security add-user " + user);
            admin("security add-source " + user + " 127.0.0.1/32 trust");
            admin("security grant " + list + " on any to " + user);
            users.put(permissions, user);
        }
        return users.get(permissions);
    }

    private Connection connectionOf(String user) throws IOException {
        if (!connections.containsKey(user)) connections.put(user, open(first, Login.of(user, "", tls)));
        return connections.get(user);
    }

    private static Set<Permission> parse(String permissions) {
        return Stream.of(permissions.split(",")).map(Permission::parse).collect(Collectors.toSet());
    }

    private static List<String> words(String command) {
        return List.of(command.split(" "));
    }

    /** Under TLS 1.2, unlike 1.3, the client learns within the handshake that its certificate is refused. */
    private void shakeHandsOnTheLink(SslContextBuilder client) throws IOException {
        JdkSslContext context =
                (JdkSslContext) client.trustManager(home.resolve("ca.crt").toFile())
                        .sslProvider(SslProvider.JDK)
                        .build();
        try (SSLSocket socket = (SSLSocket) context.context()
                .getSocketFactory()
                .createSocket(HOST, NodeId.parse(first.name).port())) {
            socket.setSoTimeout((int) Patience.LIMIT.toMillis());
            socket.setEnabledProtocols(new String[] {"TLSv1.2"});
            socket.startHandshake();
        }
    }

    private SslContextBuilder presenting(String name) {
        return SslContextBuilder.forClient()
                .keyManager(
                        home.resolve(name + ".crt").toFile(),
                        home.resolve(name + ".key").toFile());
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
        AdminResp answer = root.admin(words(command));
        assertThat(answer.getOk()).as(answer.getText()).isTrue();
    }

    private Connection asRoot(Member node) throws IOException {
        return open(node, rootLogin());
    }

    private Login rootLogin() throws IOException {
        return Login.withCertificate(
                "root", home.resolve("root.crt"), home.resolve("root.key"), home.resolve("ca.crt"));
    }

    private RondelClient client(Login login) {
        return RondelClient.builder()
                .contactPoints(HOST + ":" + first.pb)
                .login(login)
                .connect();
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
                "buckets.default.allow_mult=true",
                "bucket_types.sets.datatype=set",
                "bucket_types.txn.transactional=true",
                "listener.protobuf.internal=" + HOST + ":" + member.pb,
                "listener.http.internal=" + HOST + ":" + member.http));
        settings.addAll(extra);
        nodes.add(
                Node.start(NodeSettings.of(settings.toArray(String[]::new)), Files.createTempDirectory(home, "node")));
        return member;
    }

    private static int freePort() {
        return FreePorts.block(1);
    }
}
