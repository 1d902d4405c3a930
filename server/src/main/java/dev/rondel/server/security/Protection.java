package dev.rondel.server.security;

import dev.rondel.config.NodeSettings;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.NodeId;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What a node's settings allow: it has certificates, or keeps to loopback, or was told that it may be insecure. */
public record Protection(@Nullable NodeTls tls, boolean insecure, boolean hasExposedClientPort) {
    /** Reads files and looks names up, so call it off the loop. */
    public static Protection of(NodeSettings settings, Path directory, boolean insecure) throws IOException {
        List<String> clientHosts =
                List.of(settings.pbListener().host(), settings.httpListener().host());
        NodeSettings.TlsFiles files = settings.tlsFiles();
        if (files == null && !insecure) {
            refuseIfExposed(settings.nodeName(NodeId::parse).host());
            for (String host : clientHosts) refuseIfExposed(host);
        }
        NodeTls tls = files == null
                ? null
                : NodeTls.load(
                        directory.resolve(files.certificate()),
                        directory.resolve(files.key()),
                        directory.resolve(files.authority()));
        return new Protection(tls, insecure, clientHosts.stream().anyMatch(Protection::isExposed));
    }

    /** Throws IllegalStateException if the cluster demands logins that this node has no means to check. */
    public Security securityOf(Cluster cluster, Executor loop) {
        if (tls != null) return Security.on(cluster, loop, tls, hasExposedClientPort && !insecure);
        Security off = Security.off(cluster);
        if (insecure || !off.lacksCertificates()) return off;
        throw new IllegalStateException(
                "this cluster's security is enabled; set ssl.certfile, ssl.keyfile and ssl.cacertfile, or start with --insecure");
    }

    private static void refuseIfExposed(String host) throws IOException {
        if (!isExposed(host)) return;
        throw new IOException("refusing to listen on " + host + " without security; set ssl.certfile, ssl.keyfile "
                + "and ssl.cacertfile (see rondel cert --help), or start with --insecure");
    }

    /** An unknown host is left for the listener to refuse. */
    private static boolean isExposed(String host) {
        InetSocketAddress address = new InetSocketAddress(host, 0);
        return !address.isUnresolved() && !address.getAddress().isLoopbackAddress();
    }
}
