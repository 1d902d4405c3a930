package dev.rondel.lab.ycsb;

import static java.util.Objects.requireNonNull;

import dev.rondel.client.RondelClient;
import dev.rondel.client.RondelException;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * The class to give YCSB as {@code -db}. A table is a bucket. The property {@code rondel.nodes} lists contact points,
 * and {@code rondel.type} names a bucket type whose datatype is {@code map}.
 */
public final class RondelBinding extends Binding {
    // YCSB makes a binding for each of its threads, and they share one client.
    private static @Nullable RondelClient shared;
    private static int users;

    private @Nullable RondelClient client;

    @Override
    public void init() throws DBException {
        String nodes = getProperties().getProperty("rondel.nodes", "127.0.0.1:8087");
        try {
            client = acquire(nodes.split(",", -1));
        } catch (RondelException | IllegalArgumentException e) {
            throw new DBException("cannot use rondel.nodes=%s: %s".formatted(nodes, e.getMessage()), e);
        }
    }

    @Override
    public void cleanup() {
        if (client != null) release();
        client = null;
    }

    @Override
    public Status delete(String table, String key) {
        return perform(() -> table(table).delete(key));
    }

    @Override
    RondelRecords table(String name) {
        return new RondelRecords(
                requireNonNull(client).bucket(getProperties().getProperty("rondel.type", "maps"), name));
    }

    @Override
    Status attempt(Supplier<Status> call) {
        try {
            return call.get();
        } catch (RondelException | CompletionException e) {
            System.err.println("rondel: " + e.getMessage());
            return Status.ERROR;
        }
    }

    private static synchronized RondelClient acquire(String[] nodes) {
        if (shared == null) shared = RondelClient.connect(nodes);
        users++;
        return shared;
    }

    private static synchronized void release() {
        if (--users > 0) return;
        requireNonNull(shared).close();
        shared = null;
    }
}
