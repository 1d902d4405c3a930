package dev.rondel.crdt.rows;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Changes to rows, held in memory and read together with the rows beneath them, if there are any. */
public final class Overlay implements RowSource, RowSink {
    /** Above every key of a value's rows. */
    public static final Bytes END = Bytes.EMPTY.append(0xff);

    private final @Nullable RowSource base;

    /** An empty Optional hides the base's row. */
    private final TreeMap<Bytes, Optional<Bytes>> changes = new TreeMap<>();

    /** The deleted ranges of the base, from start to end. They do not overlap, and are older than any change within them. */
    private final TreeMap<Bytes, Bytes> cleared = new TreeMap<>();

    // A row is usually read just before it is changed, and a second look at the base would cost as much as the first.
    private @Nullable Bytes lastKeyRead;
    private @Nullable Bytes lastValueRead;

    /** Rows that live wholly in memory. */
    public Overlay() {
        base = null;
    }

    /** The base must not change while this is in use. */
    public Overlay(RowSource base) {
        this.base = base;
    }

    @Override
    public boolean isInMemory() {
        return base == null || base.isInMemory();
    }

    @Override
    public @Nullable Bytes row(Bytes key) {
        Optional<Bytes> changed = changes.get(key);
        if (changed != null) return changed.orElse(null);
        if (base == null) return null;
        Map.Entry<Bytes, Bytes> range = cleared.floorEntry(key);
        if (range != null && key.compareTo(range.getValue()) < 0) return null;
        if (!key.equals(lastKeyRead)) {
            lastValueRead = base.row(key);
            lastKeyRead = key;
        }
        return lastValueRead;
    }

    @Override
    public void putRow(Bytes key, Bytes value) {
        changes.put(key, Optional.of(value));
    }

    @Override
    public void deleteRow(Bytes key) {
        if (base == null) changes.remove(key);
        else changes.put(key, Optional.empty());
    }

    @Override
    public void deleteRows(Bytes from, Bytes to) {
        changes.subMap(from, to).clear();
        if (base == null) return;
        Map.Entry<Bytes, Bytes> before = cleared.floorEntry(from);
        Bytes start = before != null && before.getValue().compareTo(from) >= 0 ? before.getKey() : from;
        NavigableMap<Bytes, Bytes> absorbed = cleared.subMap(start, true, to, true);
        Bytes end = absorbed.isEmpty() ? to : Bytes.max(to, absorbed.lastEntry().getValue());
        absorbed.clear();
        cleared.put(start, end);
    }

    /** Hands over the changes: for rows that live wholly in memory, every row, in order. */
    public void writeTo(RowSink sink) {
        if (base != null && base.isInMemory()) {
            try (Cursor rows = scan(Bytes.EMPTY, END, false)) {
                while (rows.next()) sink.putRow(rows.key(), rows.value());
            }
            return;
        }
        cleared.forEach(sink::deleteRows);
        changes.forEach((key, value) -> {
            if (value.isPresent()) sink.putRow(key, value.get());
            else sink.deleteRow(key);
        });
    }

    @Override
    public Cursor scan(Bytes from, Bytes to, boolean reverse) {
        return new Scan(from, Bytes.max(from, to), reverse);
    }

    @Override
    public void pack(Bytes from, Bytes to, Encoder out) {
        Bytes next = from;
        for (Map.Entry<Bytes, Optional<Bytes>> change : changes.subMap(from, to).entrySet()) {
            packBase(next, change.getKey(), out);
            change.getValue().ifPresent(value -> out.bytes(change.getKey()).bytes(value));
            next = change.getKey().append(0);
        }
        packBase(next, to, out);
    }

    private void packBase(Bytes from, Bytes to, Encoder out) {
        if (base == null) return;
        if (cleared.isEmpty()) base.pack(from, to, out);
        else for (Range range : uncleared(from, to)) base.pack(range.from, range.to, out);
    }

    private record Range(Bytes from, Bytes to) {}

    /** The parts of the base that were not cleared; a cleared part may be too large to step through. */
    private List<Range> uncleared(Bytes from, Bytes to) {
        List<Range> ranges = new ArrayList<>();
        Bytes start = from;
        Bytes firstGap = Objects.requireNonNullElse(cleared.floorKey(from), from);
        for (Map.Entry<Bytes, Bytes> gap : cleared.subMap(firstGap, to).entrySet()) {
            if (start.compareTo(gap.getKey()) < 0) ranges.add(new Range(start, gap.getKey()));
            start = Bytes.max(start, gap.getValue());
        }
        if (start.compareTo(to) < 0) ranges.add(new Range(start, to));
        return ranges;
    }

    private final class Scan implements Cursor {
        private final boolean reverse;
        private final Iterator<Map.Entry<Bytes, Optional<Bytes>>> changed;

        private final Deque<Range> baseRanges;

        private @Nullable Cursor baseCursor;
        private @Nullable RawRow nextOfBase;
        private Map.@Nullable Entry<Bytes, Optional<Bytes>> nextChange;
        private Bytes key = Bytes.EMPTY;
        private Bytes value = Bytes.EMPTY;

        Scan(Bytes from, Bytes to, boolean reverse) {
            this.reverse = reverse;
            NavigableMap<Bytes, Optional<Bytes>> inRange = changes.subMap(from, true, to, false);
            changed = (reverse ? inRange.descendingMap() : inRange).entrySet().iterator();
            baseRanges = new ArrayDeque<>(uncleared(from, to));
        }

        @Override
        public boolean next() {
            while (true) {
                if (nextOfBase == null) nextOfBase = readBase();
                if (nextChange == null && changed.hasNext()) nextChange = changed.next();
                RawRow old = nextOfBase;
                Map.Entry<Bytes, Optional<Bytes>> change = nextChange;
                if (old != null && (change == null || precedes(old.key(), change.getKey()))) {
                    nextOfBase = null;
                    return standOn(old.key(), old.value());
                }
                if (change == null) return false;
                nextChange = null;
                if (old != null && old.key().equals(change.getKey())) nextOfBase = null;
                Optional<Bytes> changedValue = change.getValue();
                if (changedValue.isPresent()) return standOn(change.getKey(), changedValue.get());
            }
        }

        private boolean precedes(Bytes one, Bytes other) {
            return reverse ? one.compareTo(other) > 0 : one.compareTo(other) < 0;
        }

        private boolean standOn(Bytes rowKey, Bytes rowValue) {
            key = rowKey;
            value = rowValue;
            return true;
        }

        private @Nullable RawRow readBase() {
            while (baseCursor == null || !baseCursor.next()) {
                close();
                Range range = reverse ? baseRanges.pollLast() : baseRanges.pollFirst();
                if (base == null || range == null) return null;
                baseCursor = base.scan(range.from, range.to, reverse);
            }
            return new RawRow(baseCursor.key(), baseCursor.value());
        }

        @Override
        public Bytes key() {
            return key;
        }

        @Override
        public Bytes value() {
            return value;
        }

        @Override
        public void close() {
            if (baseCursor != null) baseCursor.close();
            baseCursor = null;
        }
    }
}
