package dev.rondel.ring.shell;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLEngine;

/** Mutual TLS for the connections between nodes: the links' and Akka's. */
public interface LinkTls {
    /** For the arithmetic of handshakes, which takes milliseconds that the loop cannot spare. */
    Executor HANDSHAKES = Executors.newSingleThreadExecutor(new DefaultThreadFactory("rondel-handshakes", true));

    /** An engine that shows this node's certificate, and accepts only that of a node of the same cluster. */
    SSLEngine engine(boolean isDialling);
}
