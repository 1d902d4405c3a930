package dev.rondel.vnode.local;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.History;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.storage.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * The recent deltas of a value stored by reference, keyed by their position in bytes.
 *
 * <p>A keeper's is kept to a quarter of the value's size. A replica that missed no more than that is sent just the deltas it
 * lacks, and one that missed more is sent the whole value, which is then at most four times what it missed.
 */
public final class DeltaLog implements History {
    private static final int BYTES_PER_ENTRY = 16;
    private static final int BYTES_PER_DEFERRED_DROP = 64;
    private static final long ROOM_FOR_DELTAS_IN_FLIGHT = 32 << 10;
    /** A fallback's few rows may belong to a large value, which only deltas can join cheaply. */
    private static final long ROOM_IN_A_FALLBACK = 16 << 20;
    /** Looking for deltas holds up the loop, and this many take a few milliseconds. */
    private static final int MAX_ENTRIES_PASSED = 8192;

    /** Far more, as a remove is refused without them. */
    private static final int MAX_ENTRIES_VISITED = 1 << 19;

    /** Some deltas, oldest first, and the position to go on from. */
    public record Run(List<Bytes> deltas, long next) {}

    private final RowSource entries;
    private final long start;
    private final long end;

    DeltaLog(RowSource store, Bytes key, Header.Reference reference) {
        entries = Area.logOf(key).in(store);
        start = reference.logStart();
        end = reference.logEnd();
    }

    long end() {
        return end;
    }

    /** A position from which the log holds these dots, unless it is plain that one of them is missing. */
    public OptionalLong positionOf(CausalContext dots) {
        return search(dots, MAX_ENTRIES_PASSED, _ -> {}, () -> startUnlessCutInto(dots));
    }

    @Override
    public boolean visit(CausalContext dots, Consumer<Delta> visitor) {
        return search(dots, MAX_ENTRIES_VISITED, delta -> visitor.accept(Delta.decode(delta)), OptionalLong::empty)
                .isPresent();
    }

    /** Newest first, so that the work follows how far back the dots lie. */
    private OptionalLong search(
            CausalContext dots, long mostEntries, Consumer<Bytes> found, Supplier<OptionalLong> onGivingUp) {
        long left = dots.dotCount();
        if (left == 0) return OptionalLong.of(end);
        if (left > (end - start) / BYTES_PER_ENTRY + 1) return OptionalLong.empty();
        try (Cursor cursor = entries.scan(key(start), key(end), true)) {
            for (long passed = 0; cursor.next(); passed++) {
                if (passed == mostEntries) return onGivingUp.get();
                if (!dots.contains(Delta.dotOf(cursor.value()))) continue;
                found.accept(cursor.value());
                if (--left == 0) return OptionalLong.of(position(cursor));
            }
        }
        return OptionalLong.empty();
    }

    /**
     * The wanted deltas from a position on, up to about this many bytes of them. Only the log's end gives none: a long
     * stretch without any ends in one that is not wanted, which does no harm.
     */
    public Run read(long from, Predicate<Dot> wanted, int maxBytes) {
        List<Bytes> deltas = new ArrayList<>();
        long room = maxBytes;
        try (Cursor cursor = entries.scan(key(from), key(Math.max(from, end)), false)) {
            for (int passed = 0; cursor.next(); passed++) {
                if (room <= 0 || passed > MAX_ENTRIES_PASSED) return new Run(deltas, position(cursor));
                if (passed < MAX_ENTRIES_PASSED && !wanted.test(Delta.dotOf(cursor.value()))) continue;
                deltas.add(cursor.value());
                room -= cursor.value().length();
            }
        }
        return new Run(deltas, end);
    }

    /** The oldest delta shows whether trimming has cut into a run of these dots. */
    private OptionalLong startUnlessCutInto(CausalContext dots) {
        try (Cursor cursor = entries.scan(key(start), key(end), false)) {
            if (!cursor.next()) return OptionalLong.empty();
            Dot oldest = Delta.dotOf(cursor.value());
            return dots.contains(new Dot(oldest.actor(), oldest.counter() - 1))
                    ? OptionalLong.empty()
                    : OptionalLong.of(start);
        }
    }

    static Header.Reference append(Batch batch, Bytes key, Header.Reference log, Bytes delta) {
        Area.logOf(key).into(batch).putRow(key(log.logEnd()), delta);
        return new Header.Reference(log.generation(), log.logStart(), log.logEnd() + delta.length() + BYTES_PER_ENTRY);
    }

    /** Cuts only once the log is a quarter too long, so that most updates pay nothing for it. */
    static Header.Reference trim(Batch batch, Bytes key, Header.Reference log, Summary value, boolean isKeeper) {
        long valueBytes = value.tally().bytes();
        long budget = isKeeper
                ? valueBytes / 4 + Math.min(valueBytes * 16, ROOM_FOR_DELTAS_IN_FLIGHT)
                : (valueBytes + (long) value.deferredDrops() * BYTES_PER_DEFERRED_DROP) * 4 + ROOM_IN_A_FALLBACK;
        if (log.logEnd() - log.logStart() <= budget + budget / 4) return log;
        long start = log.logEnd() - budget;
        Area.logOf(key).into(batch).deleteRows(key(log.logStart()), key(start));
        return new Header.Reference(log.generation(), start, log.logEnd());
    }

    private static Bytes key(long position) {
        return new Encoder(Long.BYTES).fixed64(position).toBytes();
    }

    private static long position(Cursor cursor) {
        return new Decoder(cursor.key()).fixed64();
    }
}
