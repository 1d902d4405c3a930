package dev.rondel.server.security;

import dev.rondel.config.Words;
import dev.rondel.ring.shell.LinkTls;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.CipherSuiteConverter;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.jspecify.annotations.Nullable;

/** A node's certificate and its cluster's authority, as TLS for clients and for the links between nodes. */
public final class NodeTls implements LinkTls {
    private static final String[] PROTOCOLS = {"TLSv1.3", "TLSv1.2"};

    /** No setting turns these off, so that no list of ciphers locks operators out. */
    private static final List<String> TLS_13_CIPHERS =
            List.of("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256");

    public static final List<String> DEFAULT_CIPHERS = List.of(
            "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256");

    private final SslContext clients;
    private final SslContext accepting;
    private final SslContext dialling;

    private NodeTls(PrivateKey key, X509Certificate[] chain, X509TrustManager authority) throws IOException {
        X509TrustManager nodes = new NodesOnly(authority);
        clients = build(
                SslContextBuilder.forServer(key, chain).trustManager(authority).clientAuth(ClientAuth.OPTIONAL));
        accepting = build(
                SslContextBuilder.forServer(key, chain).trustManager(nodes).clientAuth(ClientAuth.REQUIRE));
        dialling = build(SslContextBuilder.forClient()
                .keyManager(key, chain)
                .trustManager(nodes)
                .endpointIdentificationAlgorithm(null));
    }

    /** Fails, naming the file and the cause, unless other nodes would accept this one. */
    public static NodeTls load(Path certificate, Path key, Path authority) throws IOException {
        X509Certificate[] chain = Pem.certificates(certificate).toArray(X509Certificate[]::new);
        try {
            X509TrustManager trusted = trusting(Pem.certificates(authority));
            new NodesOnly(trusted)
                    .checkClientTrusted(chain, chain[0].getPublicKey().getAlgorithm());
            return new NodeTls(Pem.keyOf(chain[0], key), chain, trusted);
        } catch (GeneralSecurityException e) {
            throw new IOException(
                    "%s is not a valid node certificate from %s: %s".formatted(certificate, authority, e.getMessage()),
                    e);
        }
    }

    /** The JDK's name for a cipher suite of TLS 1.2, given that name or OpenSSL's. */
    public static String cipherNamed(String name) {
        try {
            List<String> known =
                    List.of(SSLContext.getDefault().getSupportedSSLParameters().getCipherSuites());
            String suite = known.contains(name) ? name : CipherSuiteConverter.toJava(name, "TLS");
            if (suite != null && known.contains(suite)) return suite;
            throw new IllegalArgumentException("'%s' is not a supported cipher suite".formatted(Words.shown(name)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public SSLEngine engine(boolean isDialling) {
        return (isDialling ? dialling : accepting).newEngine(ByteBufAllocator.DEFAULT);
    }

    SslHandler forClient(List<String> ciphers) {
        SSLEngine engine = clients.newEngine(ByteBufAllocator.DEFAULT);
        engine.setEnabledCipherSuites(
                Stream.concat(TLS_13_CIPHERS.stream(), (ciphers.isEmpty() ? DEFAULT_CIPHERS : ciphers).stream())
                        .toArray(String[]::new));
        return new SslHandler(engine, HANDSHAKES);
    }

    static @Nullable String peerName(SSLSession session) {
        try {
            return Pem.subjectPart((X509Certificate) session.getPeerCertificates()[0], BCStyle.CN);
        } catch (SSLPeerUnverifiedException noCertificate) {
            return null;
        }
    }

    private static SslContext build(SslContextBuilder builder) throws IOException {
        return builder.sslProvider(SslProvider.JDK).protocols(PROTOCOLS).build();
    }

    private static X509TrustManager trusting(List<X509Certificate> authorities)
            throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        for (X509Certificate authority : authorities) store.setCertificateEntry("ca" + store.size(), authority);
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        return (X509TrustManager) factory.getTrustManagers()[0];
    }

    /** The same authority signs for clients, whose certificates must not make them nodes. */
    private record NodesOnly(X509TrustManager authority) implements X509TrustManager {
        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            authority.checkClientTrusted(chain, authType);
            requireNode(chain[0]);
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            authority.checkServerTrusted(chain, authType);
            requireNode(chain[0]);
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return authority.getAcceptedIssuers();
        }

        private static void requireNode(X509Certificate certificate) throws CertificateException {
            if (!Certificates.NODE_UNIT.equals(Pem.subjectPart(certificate, BCStyle.OU)))
                throw new CertificateException("the certificate's subject lacks OU=" + Certificates.NODE_UNIT);
        }
    }
}
