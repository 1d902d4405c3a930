package dev.rondel.ring.shell;

import akka.remote.artery.tcp.SSLEngineProvider;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSession;
import scala.Option;

/** Gives Akka the engines of the links. They judge the peer in the handshake, so sessions need no further check. */
record GossipTls(LinkTls tls) implements SSLEngineProvider {
    @Override
    public SSLEngine createServerSSLEngine(String host, int port) {
        return tls.engine(false);
    }

    @Override
    public SSLEngine createClientSSLEngine(String host, int port) {
        return tls.engine(true);
    }

    @Override
    public Option<Throwable> verifyClientSession(String host, SSLSession session) {
        return Option.empty();
    }

    @Override
    public Option<Throwable> verifyServerSession(String host, SSLSession session) {
        return Option.empty();
    }
}
