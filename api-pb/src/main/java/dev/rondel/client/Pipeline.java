package dev.rondel.client;

import dev.rondel.pb.Connection;
import dev.rondel.pb.Frame;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection with many requests in flight, whose replies come in order. One thread connects and writes, and one
 * reads, so no caller waits on the network. Once it has failed it stays closed.
 */
final class Pipeline {
    private static final int MAX_IN_FLIGHT = 256;
    private static final int MAX_WAITING = 1 << 17;
    /** Lets the server's own report of a timeout arrive first. */
    private static final Duration GRACE = Duration.ofSeconds(1);

    /** Hears exactly one of these. */
    interface Exchange {
        Request<?> request();

        void answered(Frame reply);

        /** If {@code sent} is false, no byte of the request left this process. */
        void lost(IOException cause, boolean sent);
    }

    interface Opener {
        Connection open() throws IOException;
    }

    private final String name;
    private final Consumer<IOException> onFailure;
    private final Queue<Exchange> waiting = new ArrayDeque<>();
    private final Queue<Exchange> inFlight = new ArrayDeque<>();
    private long lastProgressNanos;
    private @Nullable Connection connection;
    private boolean closed;

    private Pipeline(String name, Consumer<IOException> onFailure) {
        this.name = name;
        this.onFailure = onFailure;
    }

    static Pipeline start(String name, Opener opener, Consumer<IOException> onFailure) {
        Pipeline pipeline = new Pipeline(name, onFailure);
        new Futures.ClientThread("write-" + name, () -> pipeline.write(opener)).start();
        return pipeline;
    }

    void submit(Exchange exchange) {
        if (!tryQueue(exchange))
            exchange.lost(new IOException(isClosed() ? "connection lost" : "too many requests are waiting"), false);
    }

    synchronized boolean isClosed() {
        return closed;
    }

    /** Gives up on a node that has left the oldest request unanswered for longer than it was allowed. */
    void closeIfSilent() {
        if (isSilent()) close(new SocketTimeoutException("no reply in time"));
    }

    void close(IOException cause) {
        List<Exchange> sent;
        List<Exchange> unsent;
        Connection open;
        synchronized (this) {
            if (closed) return;
            closed = true;
            sent = List.copyOf(inFlight);
            unsent = List.copyOf(waiting);
            inFlight.clear();
            waiting.clear();
            open = connection;
            notifyAll();
        }
        try {
            if (open != null) open.close();
        } catch (IOException e) {
            cause.addSuppressed(e);
        }
        onFailure.accept(cause);
        for (Exchange exchange : sent) exchange.lost(cause, true);
        for (Exchange exchange : unsent) exchange.lost(cause, false);
    }

    private synchronized boolean tryQueue(Exchange exchange) {
        if (closed || waiting.size() == MAX_WAITING) return false;
        waiting.add(exchange);
        notifyAll();
        return true;
    }

    private synchronized boolean isSilent() {
        Exchange oldest = inFlight.peek();
        return oldest != null
                && System.nanoTime() - lastProgressNanos
                        > oldest.request().timeout().plus(GRACE).toNanos();
    }

    private void write(Opener opener) {
        try (Connection open = opener.open()) {
            open.setTimeout(Duration.ZERO);
            adopt(open);
            new Futures.ClientThread("read-" + name, () -> read(open)).start();
            for (List<Exchange> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
                for (Exchange exchange : batch)
                    open.send(exchange.request().code(), exchange.request().body());
                open.flush();
            }
        } catch (IOException e) {
            close(e);
        } catch (InterruptedException | RuntimeException | OutOfMemoryError e) {
            close(new IOException(e));
        }
    }

    private synchronized void adopt(Connection open) {
        connection = open;
    }

    /** Empty once closed. What it returns counts as sent from here on. */
    private synchronized List<Exchange> nextBatch() throws InterruptedException {
        while (!closed && (waiting.isEmpty() || inFlight.size() == MAX_IN_FLIGHT)) wait();
        if (inFlight.isEmpty()) lastProgressNanos = System.nanoTime();
        List<Exchange> batch = new ArrayList<>();
        while (!waiting.isEmpty() && inFlight.size() < MAX_IN_FLIGHT) {
            batch.add(waiting.element());
            inFlight.add(waiting.remove());
        }
        return batch;
    }

    /** Reads while idle too, so that a node's death is noticed before an update is sent to it. */
    private void read(Connection open) {
        try {
            while (true) {
                Frame reply = open.receive();
                takeOldest().answered(reply);
            }
        } catch (IOException e) {
            close(e);
        } catch (RuntimeException | OutOfMemoryError e) {
            close(new IOException(e));
        }
    }

    private synchronized Exchange takeOldest() throws ProtocolException {
        Exchange oldest = inFlight.poll();
        if (oldest == null) throw new ProtocolException("the node sent a reply to no request");
        lastProgressNanos = System.nanoTime();
        if (!waiting.isEmpty()) notifyAll();
        return oldest;
    }
}
