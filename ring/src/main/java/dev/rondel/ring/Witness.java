package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Notices nodes that start from an old copy of their journal or data. Each node shows its {@link Trail}s, and its
 * peers remember them and show them back. One that finds itself behind takes a new id for what was rolled back, and is
 * from then on like a node that lost it.
 */
final class Witness {
    private static final Logger LOG = LoggerFactory.getLogger(Witness.class);
    private static final int FORMAT = 1;
    private static final long WRITE_MILLIS = 200;

    private final Loop loop;
    private final AgreedLog log;
    private final long run;
    private final long journalStart;
    private final Map<NodeId, Trail.Pair> seen = new TreeMap<>();
    private @Nullable Logbook logbook;
    private Trail data;
    private boolean isDataRolledBack;
    private boolean hasNews;
    private boolean isWriting;
    private long writtenActivity = -1;
    private long writeAtMillis;

    Witness(Loop loop, AgreedLog log) {
        this.loop = loop;
        this.log = log;
        run = loop.random().nextLong();
        journalStart = log.durableEvents();
        data = new Trail(0, run, 0, 0);
    }

    void keepIn(Logbook book) {
        logbook = book;
        Bytes page = book.read();
        if (page == null) {
            data = new Trail(newId(), run, 0, 0);
            return;
        }
        Decoder in = new Decoder(page);
        in.format("the logbook", FORMAT);
        long id = in.fixed64();
        long count = in.varint();
        data = new Trail(id, run, count, count);
        while (in.hasMore()) seen.put(NodeId.decode(in), Trail.Pair.decode(in));
    }

    Trail.Pair own() {
        return new Trail.Pair(new Trail(log.incarnation(), run, journalStart, log.durableEvents()), data);
    }

    Trail.@Nullable Pair seenOf(NodeId node) {
        return seen.get(node);
    }

    /** True until the new id is durable. */
    boolean isDataRolledBack() {
        return isDataRolledBack;
    }

    /** Takes a peer's word of where this node once stood. */
    void heard(NodeId peer, Trail.Pair ofSelf) {
        if (!log.isSwitching() && own().journal().isRolledBackFrom(ofSelf.journal())) {
            LOG.warn("The metadata journal is older than {} has seen it. This node will be readmitted", peer);
            log.renew(newId());
        }
        if (!isDataRolledBack && data.isRolledBackFrom(ofSelf.data())) {
            LOG.warn("The data is older than {} has seen it. This node will be filled from the others", peer);
            isDataRolledBack = true;
        }
    }

    /** Remembers a peer's trails, but not one that is rolled back: the proof is kept until the peer has acted on it. */
    void saw(NodeId peer, Trail.Pair shown) {
        Trail.Pair old = seen.getOrDefault(peer, shown);
        Trail.Pair kept = new Trail.Pair(
                shown.journal().isRolledBackFrom(old.journal()) ? old.journal() : shown.journal(),
                shown.data().isRolledBackFrom(old.data()) ? old.data() : shown.data());
        hasNews |= !kept.equals(seen.put(peer, kept));
    }

    /** Writes the page if there is cause, and runs {@code show} once this node's trail has grown. */
    void tick(Runnable show) {
        if (logbook == null || isWriting || loop.nowMillis() < writeAtMillis) return;
        // What transfers bring is no client's write, but the ring version rises after it.
        long activity = logbook.activity() + log.state().ringVersion();
        boolean renews = isDataRolledBack;
        boolean grows = renews || activity != writtenActivity;
        if (!grows && !hasNews) return;
        Trail next = new Trail(renews ? newId() : data.id(), run, data.start(), data.count() + (grows ? 1 : 0));
        hasNews = false;
        isWriting = true;
        writeAtMillis = loop.nowMillis() + WRITE_MILLIS;
        logbook.write(page(next), isDurable -> {
            isWriting = false;
            hasNews |= !isDurable;
            if (!isDurable || !grows) return;
            data = next;
            writtenActivity = activity;
            if (renews) isDataRolledBack = false;
            show.run();
        });
    }

    private Bytes page(Trail trail) {
        Encoder out = new Encoder().u8(FORMAT).fixed64(trail.id()).varint(trail.count());
        seen.forEach((node, trails) -> {
            if (log.state().member(node) == null) return;
            node.encode(out);
            trails.encode(out);
        });
        return out.toBytes();
    }

    private long newId() {
        return loop.random().nextLong() | 1;
    }
}
