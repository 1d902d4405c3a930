package dev.rondel.vnode.protocol;

import dev.rondel.crdt.RowStream;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.storage.Store;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks for damage that no read has met: once a day slowly, or now at an operator's word. The store checks its
 * checksums, and then each value that is stored by reference is checked against its digest, which finds a lost row.
 * What is damaged is dropped, and anti-entropy brings it back.
 */
public final class Scrub {
    private static final Logger LOG = LoggerFactory.getLogger(Scrub.class);
    private static final long FIRST_PASS_MILLIS = 10 * 60_000;
    private static final long PAUSE_MILLIS = 24 * 3_600_000;
    private static final int STEP_BYTES = 128 << 10;
    private static final int BYTES_PER_VALUE = 2 << 10;

    /**
     * How the last repair is going.
     *
     * @param activity in words; empty once it has ended
     * @param isComplete whether it has ended, and every peer answered
     * @param damage how many damaged files, records and values it has met
     * @param repaired how many values have been fetched from peers since it began
     */
    public record Status(String activity, boolean isComplete, long damage, long repaired) {
        public static Status decode(Decoder in) {
            return new Status(in.text(), in.bool(), in.varint(), in.varint());
        }

        public void encode(Encoder out) {
            out.text(activity).bool(isComplete).varint(damage).varint(repaired);
        }
    }

    private enum Phase {
        IDLE,
        FILES,
        VALUES,
        PEERS
    }

    private record Reading(ValueId id, RowStream rows, Store.Snapshot snapshot) {}

    private final Parts parts;
    private final Site site;
    private final AntiEntropy antiEntropy;
    private final Deque<ValueId> queue = new ArrayDeque<>();
    private @Nullable Reading reading;
    private Phase phase = Phase.IDLE;
    /** Tells the answers that the current pass waits for from those of one that it replaced. */
    private long pass;

    private boolean isRepair;
    private boolean isComplete;
    private int nextPartition;
    private long nextPassAt;
    private long damageBefore;
    private long repairsBefore;

    Scrub(Parts parts, AntiEntropy antiEntropy) {
        this.parts = parts;
        this.antiEntropy = antiEntropy;
        site = parts.site();
        nextPassAt = site.loop().nowMillis() + FIRST_PASS_MILLIS;
    }

    /** Scrubs at full speed, and then makes a whole pass of anti-entropy. */
    public void repairNow() {
        begin(true);
    }

    public Status status() {
        String activity = switch (phase) {
            case IDLE -> "";
            case FILES -> "checking its files";
            case VALUES -> "checking the values of partition %d of %d".formatted(nextPartition, partitions());
            case PEERS -> "comparing its data with its peers'";
        };
        return new Status(activity, isComplete, parts.damage() - damageBefore, repairs() - repairsBefore);
    }

    void tick() {
        if (phase == Phase.IDLE && site.loop().nowMillis() >= nextPassAt) begin(false);
        else if (phase == Phase.VALUES && !isRepair) step();
    }

    private void begin(boolean repair) {
        long begun = ++pass;
        isRepair = repair;
        isComplete = false;
        phase = Phase.FILES;
        nextPartition = 0;
        queue.clear();
        endReading();
        damageBefore = parts.damage();
        repairsBefore = repairs();
        site.store().scrub(repair, () -> {
            if (pass != begun) return;
            phase = Phase.VALUES;
            if (repair) hurry(begun);
        });
    }

    private void hurry(long begun) {
        if (pass != begun || phase != Phase.VALUES) return;
        site.loop().execute(() -> hurry(begun));
        step();
    }

    private void step() {
        if (reading != null || !queue.isEmpty()) {
            for (int spent = 0; spent < STEP_BYTES && !queue.isEmpty() && reading == null; spent += BYTES_PER_VALUE) {
                ValueId id = queue.pop();
                attempt(id, () -> open(id));
                if (reading != null) read(reading, BYTES_PER_VALUE);
            }
            if (reading != null) read(reading, STEP_BYTES);
        } else if (nextPartition < partitions()) {
            site.store().forEachObject(nextPartition++, (key, hash) -> {
                ValueId id = site.idOf(key);
                if (id != null && id.props().dataType() != null) queue.add(id);
            });
        } else {
            end();
        }
    }

    private void open(ValueId id) {
        LocalValue value = parts.values().open(id);
        if (value.isEmbedded()) return;
        Store.Snapshot snapshot = site.store().snapshot();
        reading = new Reading(id, new RowStream(value.rowsIn(snapshot), value.summary()), snapshot);
    }

    private void read(Reading value, int bytes) {
        attempt(value.id, () -> value.rows.next(bytes));
        if (value.rows.isDone()) endReading();
    }

    private void attempt(ValueId id, Runnable work) {
        Supplier<Done> run = () -> {
            work.run();
            return Done.DONE;
        };
        parts.attempt(id, run, Reply.of(done -> {}, failure -> endReading()));
    }

    private void endReading() {
        if (reading != null) reading.snapshot.close();
        reading = null;
    }

    private void end() {
        LOG.info("A scrub has ended, and met damage {} times", parts.damage() - damageBefore);
        site.counts().add(Counts.Event.SCRUBS);
        nextPassAt = site.loop().nowMillis() + PAUSE_MILLIS;
        phase = isRepair ? Phase.PEERS : Phase.IDLE;
        if (!isRepair) return;
        long begun = pass;
        antiEntropy.passNow(allAnswered -> {
            if (pass != begun) return;
            isComplete = allAnswered;
            phase = Phase.IDLE;
        });
    }

    private int partitions() {
        return site.cluster().state().ring().size();
    }

    private long repairs() {
        return site.counts().total(Counts.Event.ANTI_ENTROPY_REPAIRS);
    }
}
