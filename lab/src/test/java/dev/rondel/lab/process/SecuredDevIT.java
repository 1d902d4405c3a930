package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.ring.sim.FreePorts;
import dev.rondel.server.security.Certificates;
import dev.rondel.tools.CommandFailure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(SharedCluster.class)
class SecuredDevIT {
    @Test
    void devAndTheCommandsLogIn(Cluster open) throws IOException {
        Path dir = Checkout.scratch("secured-dev");
        Certificates certificates = new Certificates(dir, Duration.ofDays(1));
        Path authority = certificates.createAuthority();
        certificates.createNode("dev", List.of("127.0.0.1"));
        certificates.createClient("root");
        int port = FreePorts.block(100);
        String node = "127.0.0.1:" + port;
        ProcessBuilder command = Checkout.rondel(
                "dev",
                "--nodes=1",
                "--dir=" + dir,
                "--base-port=" + port,
                "--set=ssl.certfile=../dev.crt",
                "--set=ssl.keyfile=../dev.key",
                "--set=ssl.cacertfile=../ca.crt");
        try (Child dev = Child.start(command, dir)) {
            dev.awaitLines("ready", 1);
            assertThat(dev.output()).contains("https://", "RONDEL_CERTS='" + dir + "'");
            assertThat(new Shell("--dir=" + dir).ok("dev heal")).startsWith("Healed");

            Shell root = new Shell("--node", node, "--user=root", "--certs=" + dir);
            List<String> tour = dev.output()
                    .lines()
                    .filter(line -> line.startsWith("  bin/rondel "))
                    .toList();
            List<String> printed = tour.stream()
                    .map(line -> root.ok(line.replace("bin/rondel", "").replace("--node " + node, "")))
                    .toList();
            assertThat(printed).containsExactly("", "hello");
            assertThat(new Shell("--node", node).run("get plain/demo greeting").exitCode())
                    .isEqualTo(CommandFailure.FAILED);

            root.ok("import counters/locked -", "{\"key\":\"k\",\"counter\":7}");
            root.ok("admin security add-user mover password=secret");
            root.ok("admin security add-source mover 127.0.0.0/8 password");
            root.ok(
                    "admin security grant riak_kv.list_buckets,riak_kv.list_keys,riak_kv.get,riak_core.get_bucket on counters to mover");
            Path password = Files.writeString(dir.resolve("password"), "secret\r\n");
            Shell target = new Shell("--node", open.node(1).pbEndpoint());
            target.ok(
                    "migrate --type counters --from %s --from-user mover --from-password-file %s --from-ca %s --state %s"
                            .formatted(node, password, authority, dir));
            assertThat(target.ok("counter counters/locked k")).isEqualTo("7\n");
        }
    }
}
