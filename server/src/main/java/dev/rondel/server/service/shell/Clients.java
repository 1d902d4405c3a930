package dev.rondel.server.service.shell;

import dev.rondel.server.service.Service;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's open client connections, which it drains before it stops. */
public final class Clients {
    private static final Logger LOG = LoggerFactory.getLogger(Clients.class);

    private final Service service;
    /** Used only on the loop. */
    private final Set<Channel> open = new HashSet<>();

    public Clients(Service service) {
        this.service = service;
    }

    /** Serves a new connection with an initializer, which must add a {@link ClientHandler}. */
    public void accept(Channel connection, ChannelHandler initializer) {
        open.add(connection);
        connection.closeFuture().addListener(closed -> open.remove(connection));
        connection.pipeline().addLast(initializer);
    }

    /** Refuses new requests and waits until those under way are answered, or the limit. Call it off the loop. */
    public void drain(Duration limit) throws InterruptedException, ExecutionException {
        try {
            CompletableFuture.completedFuture(this)
                    .thenComposeAsync(Clients::beginDrain, service.loop())
                    .get(limit.toMillis(), TimeUnit.MILLISECONDS);
        } catch (TimeoutException late) {
            LOG.warn("Stopping with requests still unanswered after {} ms", limit.toMillis());
        }
    }

    private CompletableFuture<Void> beginDrain() {
        service.admission().drain();
        return CompletableFuture.allOf(open.stream()
                .map(connection -> connection.pipeline().get(ClientHandler.class))
                .filter(Objects::nonNull)
                .map(ClientHandler::drain)
                .toArray(CompletableFuture<?>[]::new));
    }
}
