package dev.rondel.lab.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.client.AccessDeniedException;
import dev.rondel.client.Content;
import dev.rondel.client.ObjectRef;
import dev.rondel.client.RondelClient;
import dev.rondel.config.NodeSettings;
import dev.rondel.pb.Login;
import dev.rondel.ring.sim.FreePorts;
import dev.rondel.server.Node;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows "Set up" in docs/security.md, with loopback in place of its network. */
class SecurityGuideIT {
    @TempDir
    Path home;

    @Test
    void itsCommandsMakeAUserWhoMayUseOneBucket() throws IOException {
        int port = FreePorts.block(3);
        String node = "127.0.0.1:" + port;
        Markdown guide = new Markdown(Files.readString(Checkout.resolve("docs/security.md"))
                .replace("10.0.0.", "127.0.0.")
                .replace("rondel admin", "rondel admin --node " + node));
        List<String> scripts = guide.blocks("sh");
        assertThat(scripts).hasSize(2);

        run(scripts.get(0));
        Files.write(home.resolve(NodeSettings.FILE), guide.blocks("hocon"));
        List<String> ports = List.of(
                "listener.protobuf.internal=" + node,
                "listener.http.internal=127.0.0.1:" + (port + 1),
                "nodename=db1@127.0.0.1:" + (port + 2),
                "ring_size=8");
        try (Node _ = Node.start(NodeSettings.load(home, ports), home)) {
            run(scripts.get(1));
            try (RondelClient app = RondelClient.builder()
                    .contactPoints(node)
                    .login(Login.withPassword("app", "secret", home.resolve("certs/ca.crt")))
                    .connect()) {
                ObjectRef cart = app.bucket("carts").object("ann");
                cart.put(Content.text("eggs"));
                assertThat(cart.get().value().orElseThrow().text()).isEqualTo("eggs");
                assertThatThrownBy(cart::delete).isInstanceOf(AccessDeniedException.class);
                assertThatThrownBy(app.bucket("notes").object("ann")::get).isInstanceOf(AccessDeniedException.class);
            }
        }
    }

    private void run(String script) throws IOException {
        ProcessBuilder shell = new ProcessBuilder("bash", "-ec", script).directory(home.toFile());
        shell.environment()
                .merge("PATH", Checkout.resolve("bin").toString(), (path, bin) -> bin + File.pathSeparator + path);
        shell.environment().put("RONDEL_NO_BUILD", "1");
        Child.run(shell, home);
    }
}
