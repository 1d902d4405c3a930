package dev.rondel.server.service.shell;

import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Service;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's open client connections. It limits their number, closes those that stall, and drains them at a stop. */
public final class Clients {
    private static final Logger LOG = LoggerFactory.getLogger(Clients.class);

    /** Stalls are counted in sweeps, so that a node which was paused blames no client. */
    private static final int SWEEPS_PER_SECOND = 4;

    private static final int PATIENT_SWEEPS = 60 * SWEEPS_PER_SECOND;

    /** How many connections past the limit may stay open, each for a second, to be told why they are refused. */
    private static final int MAX_REFUSED = 64;

    private final Service service;

    /** Used only on the loop. */
    private final Set<ClientHandler> open = new HashSet<>();

    private int refused;

    public Clients(Service service) {
        this.service = service;
        service.loop().every(1000 / SWEEPS_PER_SECOND, this::closeStalled);
    }

    /** Serves a new connection with an initializer, which must add a {@link ClientHandler}. */
    public void accept(Channel connection, ChannelHandler initializer) {
        ClientHandler client = connection.pipeline().addLast(initializer).get(ClientHandler.class);
        if (open.size() < service.limits().maxConnections()) {
            open.add(client);
            connection.closeFuture().addListener(closed -> open.remove(client));
        } else refuse(connection, client);
    }

    private void refuse(Channel connection, ClientHandler client) {
        service.meter().requestShed();
        connection.closeFuture().addListener(closed -> refused--);
        if (++refused > MAX_REFUSED) {
            client.cutOff();
            return;
        }
        client.submitLast(Errors.tooManyConnections(service.limits().maxConnections()));
        var _ = connection.eventLoop().schedule(client::cutOff, 1, TimeUnit.SECONDS);
    }

    /** When memory is short, a client that has stalled for a second loses what it holds, the largest first. */
    private void closeStalled() {
        record Stalled(ClientHandler client, int sweeps, long bytes) {}
        Admission admission = service.admission();
        boolean isShort = admission.takeShortage();
        List<Stalled> stalled = new ArrayList<>();
        for (ClientHandler client : open) {
            int sweeps = client.sweep();
            if (sweeps > (isShort ? SWEEPS_PER_SECOND : PATIENT_SWEEPS))
                stalled.add(new Stalled(client, sweeps, client.heldBytes()));
        }
        stalled.sort(Comparator.comparingLong(Stalled::bytes).reversed());
        for (Stalled each : stalled) {
            if (each.sweeps <= PATIENT_SWEEPS && (each.bytes == 0 || admission.isRoomy())) continue;
            service.meter().stallClosed();
            each.client.cutOff();
        }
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
        return CompletableFuture.allOf(open.stream().map(ClientHandler::drain).toArray(CompletableFuture<?>[]::new));
    }
}
