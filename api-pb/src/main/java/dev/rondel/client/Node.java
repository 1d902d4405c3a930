package dev.rondel.client;

import dev.rondel.pb.Connection;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one address, opened when first needed. Replies come in order, so requests with no key, which may
 * take long, have a connection apart.
 */
final class Node {
    private final InetSocketAddress address;
    private final Dialer dialer;
    private final Map<Boolean, Pipeline> byKeyed = new HashMap<>();
    private volatile boolean down;
    private boolean closed;

    Node(InetSocketAddress address, Dialer dialer) {
        this.address = address;
        this.dialer = dialer;
    }

    InetSocketAddress address() {
        return address;
    }

    /** Whether a connection has failed since the node last answered. */
    boolean isDown() {
        return down;
    }

    void markUp() {
        down = false;
    }

    Connection open() throws IOException {
        return dialer.open(address);
    }

    void submit(Pipeline.Exchange exchange) {
        Pipeline pipeline = pipeline(exchange.request().key() != null);
        if (pipeline == null) exchange.lost(closure(), false);
        else pipeline.submit(exchange);
    }

    void closeSilentConnections() {
        pipelines().forEach(Pipeline::closeIfSilent);
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        for (Pipeline pipeline : pipelines()) pipeline.close(closure());
    }

    @Override
    public String toString() {
        return address.getHostString() + ":" + address.getPort();
    }

    private synchronized @Nullable Pipeline pipeline(boolean keyed) {
        if (closed) return null;
        Pipeline pipeline = byKeyed.get(keyed);
        if (pipeline == null || pipeline.isClosed()) {
            pipeline = Pipeline.start(toString(), this::open, _ -> down = true);
            byKeyed.put(keyed, pipeline);
        }
        return pipeline;
    }

    private synchronized List<Pipeline> pipelines() {
        return List.copyOf(byKeyed.values());
    }

    private static IOException closure() {
        return new IOException("the client has closed its connections to this node");
    }
}
