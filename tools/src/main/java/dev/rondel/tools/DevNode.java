package dev.rondel.tools;

import dev.rondel.config.NodeSettings;
import dev.rondel.pb.AdminResp;
import dev.rondel.pb.ErrorReplyException;
import dev.rondel.pb.Login;
import dev.rondel.ring.NodeId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** One node of a {@code dev} cluster. */
record DevNode(NodeDirectory home, NodeSettings settings) {
    NodeId id() {
        return settings.nodeName(NodeId::parse);
    }

    String url() {
        return (authority() == null ? "http://" : "https://") + settings.httpListener();
    }

    /** The cluster's CA certificate, or null if the node has no certificates. */
    @Nullable
    Path authority() {
        NodeSettings.TlsFiles files = settings.tlsFiles();
        return files == null ? null : home.path().resolve(files.authority()).normalize();
    }

    /** Runs an admin command. If the node demands a login, it is root's, by the files beside the CA's. */
    AdminResp ask(Duration timeout, String... words) throws IOException {
        Path authority = authority();
        try {
            return new Target(settings.pbListener(), timeout, null).ask(List.of(words));
        } catch (ErrorReplyException refusal) {
            if (authority == null) throw refusal;
        }
        Target asRoot = new Target(settings.pbListener(), timeout, root(authority));
        try {
            return asRoot.ask(List.of(words));
        } catch (SSLHandshakeException e) {
            throw asRoot.failure(e);
        }
    }

    private static Login root(Path authority) throws IOException {
        Path certificate = authority.resolveSibling("root.crt");
        if (!Files.exists(certificate)) {
            throw CommandFailure.mistake(
                    "dev logs in as root, and needs %s; make it with: rondel cert client root".formatted(certificate));
        }
        return Login.withCertificate("root", certificate, authority.resolveSibling("root.key"), authority);
    }
}
