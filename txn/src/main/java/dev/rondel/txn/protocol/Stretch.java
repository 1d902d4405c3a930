package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.vnode.call.Codec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * What one replica holds at the start of a {@link Range}.
 *
 * @param next the position up to which it is complete; null if that is the range's end
 */
record Stretch(List<Item> items, @Nullable Bytes next) {
    static final Codec<Stretch> CODEC = new Codec<>(
            (stretch, out) -> out.list(stretch.items, (item, to) -> item.version.encode(to.bytes(item.escapedName)))
                    .optionalBytes(stretch.next),
            in -> new Stretch(in.list(item -> new Item(item.bytes(), Version.decode(item))), in.optionalBytes()));

    static final int MAX_BYTES = 4 << 20;

    /** Bounds the work of one request, however little of what it passes over is wanted. */
    private static final int MAX_VISITS = 2_048;

    record Item(Bytes escapedName, Version version) {}

    /** Merges the rows under each prefix. */
    static Stretch of(RowSource source, List<Bytes> prefixes, Range range) {
        List<Lane> lanes = new ArrayList<>();
        try {
            Queue<Lane> ahead = new PriorityQueue<>(Comparator.comparing((Lane lane) -> lane.position));
            for (Bytes prefix : prefixes) {
                Lane lane = new Lane(source, Table.VERSIONS.row(prefix), range);
                lanes.add(lane);
                if (lane.next()) ahead.add(lane);
            }
            return merge(ahead, range);
        } finally {
            lanes.forEach(lane -> lane.cursor.close());
        }
    }

    private static Stretch merge(Queue<Lane> ahead, Range range) {
        List<Item> items = new ArrayList<>();
        long bytes = 0;
        for (int visits = 0; !ahead.isEmpty(); visits++) {
            Lane lane = ahead.remove();
            Bytes name = Version.prefixOf(lane.position);
            long time = Version.timeOf(lane.position);
            if (items.size() == range.limit() || bytes >= MAX_BYTES || visits == MAX_VISITS) {
                return new Stretch(items, range.positionOf(name, time));
            }
            boolean hasMore;
            if (time > range.until()) {
                hasMore = lane.skipTo(Version.position(name, range.until()));
            } else {
                if (time > range.since() || range.withBase()) {
                    Bytes value = lane.cursor.value();
                    items.add(new Item(name, new Version(time, value)));
                    bytes += (long) name.length() + value.length();
                }
                hasMore = time > range.since() ? lane.next() : lane.skipTo(name.prefixEnd());
            }
            if (hasMore) ahead.add(lane);
        }
        return new Stretch(items, null);
    }

    /** The versions of a bucket in one group. */
    private static final class Lane {
        /** Stepping over a few rows is cheaper than seeking. */
        private static final int STEPS_BEFORE_SEEK = 8;

        final RowSource source;
        final Bytes prefix;
        final Bytes end;
        Cursor cursor;
        Bytes position = Bytes.EMPTY;

        Lane(RowSource source, Bytes prefix, Range range) {
            this.source = source;
            this.prefix = prefix;
            end = range.to() == null ? prefix.prefixEnd() : prefix.concat(range.to());
            cursor = source.scan(Bytes.min(prefix.concat(range.from()), end), end, false);
        }

        boolean next() {
            if (!cursor.next()) return false;
            position = cursor.key().from(prefix.length());
            return true;
        }

        boolean skipTo(Bytes wanted) {
            for (int step = 0; step < STEPS_BEFORE_SEEK; step++) {
                if (!next()) return false;
                if (position.compareTo(wanted) >= 0) return true;
            }
            Cursor passed = cursor;
            cursor = source.scan(Bytes.min(prefix.concat(wanted), end), end, false);
            passed.close();
            return next();
        }
    }
}
