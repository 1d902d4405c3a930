package dev.rondel.pb;

import com.google.protobuf.ByteString;
import io.netty.channel.ChannelHandler;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * Who a client is to a cluster whose security is on, and whom it trusts. A node's certificate must name the host that
 * the client dialled.
 */
public final class Login {
    private final String user;
    private final String password;
    private final SSLContext tls;

    private Login(String user, String password, SSLContext tls) {
        this.user = user;
        this.password = password;
        this.tls = tls;
    }

    /** The password is empty for a user who is trusted, or is known by the certificate in {@code tls}. */
    public static Login of(String user, String password, SSLContext tls) {
        return new Login(user, password, tls);
    }

    /** Logs in by password. {@code authority} is a PEM file such as {@code ca.crt}, or null to trust as the JDK does. */
    public static Login withPassword(String user, String password, @Nullable Path authority) throws IOException {
        return new Login(user, password, ClientTls.context(authority, null, null));
    }

    /** Logs in by a certificate whose common name is the user's. The files are PEM, and the key is PKCS #8. */
    public static Login withCertificate(String user, Path certificate, Path key, @Nullable Path authority)
            throws IOException {
        return new Login(user, "", ClientTls.context(authority, certificate, key));
    }

    public String user() {
        return user;
    }

    /**
     * Logs a Netty channel in. It goes first in the pipeline, before the channel connects. Handlers behind it see the
     * channel become active once it has logged in, or else an exception, after which the channel is closed.
     */
    public ChannelHandler handler(InetSocketAddress node) {
        SSLEngine engine = tls.createSSLEngine(node.getHostString(), node.getPort());
        engine.setUseClientMode(true);
        engine.setSSLParameters(checkingHost(engine.getSSLParameters()));
        return new LoginHandler(engine, request());
    }

    Socket secure(Socket plain, InetSocketAddress node) throws IOException {
        var secured =
                (SSLSocket) tls.getSocketFactory().createSocket(plain, node.getHostString(), node.getPort(), true);
        secured.setSSLParameters(checkingHost(secured.getSSLParameters()));
        secured.startHandshake();
        return secured;
    }

    RpbAuthReq request() {
        return RpbAuthReq.newBuilder()
                .setUser(ByteString.copyFromUtf8(user))
                .setPassword(ByteString.copyFromUtf8(password))
                .build();
    }

    private static SSLParameters checkingHost(SSLParameters parameters) {
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        return parameters;
    }
}
