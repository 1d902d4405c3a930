package dev.rondel.lab.fuzz;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.read.ListAppender;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.formats.Door;
import dev.rondel.lab.formats.VirtualCluster;
import org.slf4j.LoggerFactory;

/** A door to the {@link Filled} cluster. It fails if a node throws, never answers, or logs an error or a garbled message. */
final class WatchedDoor implements Door {
    /** Room for the nodes' timers, over the minute that a request may wait. */
    static final long ALLOWANCE_BYTES = 256 << 20;

    /** Requests change the data and the properties, so the nodes start afresh now and then. */
    private static final int REQUESTS_PER_START = 100;

    private static final Logger PRODUCT = (Logger) LoggerFactory.getLogger("dev.rondel");

    private VirtualCluster cluster;
    private int requests;

    @Override
    public Bytes exchange(Protocol protocol, Bytes sent) {
        // Scrapes and compaction run on threads of their own, which virtual time cannot wait for.
        if (sent.toUtf8().contains("metrics") || sent.toUtf8().contains("compact")) return Bytes.EMPTY;
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        PRODUCT.addAppender(log);
        PRODUCT.setAdditive(false);
        PRODUCT.setLevel(Level.WARN);
        try {
            if (requests++ % REQUESTS_PER_START == 0) cluster = Filled.CLUSTER.resume();
            Bytes answer = cluster.door(0).exchange(protocol, sent);
            log.list.forEach(WatchedDoor::judge);
            return answer;
        } catch (AssertionError finding) {
            requests = 0;
            throw finding;
        } finally {
            PRODUCT.setLevel(null);
            PRODUCT.setAdditive(true);
            PRODUCT.detachAppender(log);
        }
    }

    private static void judge(ILoggingEvent event) {
        if (!event.getLevel().equals(Level.ERROR) && !event.getMessage().contains("garbled")) return;
        throw new AssertionError(
                event.getFormattedMessage(),
                event.getThrowableProxy() instanceof ThrowableProxy thrown ? thrown.getThrowable() : null);
    }
}
