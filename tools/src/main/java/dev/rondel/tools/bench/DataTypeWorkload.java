package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Updates data types. Updates have serial numbers, which are dealt to the keys in turn. */
public final class DataTypeWorkload implements Workload {
    private enum Kind {
        COUNTER,
        SET,
        MAP
    }

    private final DataTypeStore store;
    private final Kind kind;
    private final int keys;
    private final int fields;
    private final int preloaded;
    private final BitSet acknowledged = new BitSet();
    private int attempted;

    private DataTypeWorkload(DataTypeStore store, Kind kind, int keys, int fields, int preloaded) {
        this.store = store;
        this.kind = kind;
        this.keys = keys;
        this.fields = fields;
        this.preloaded = preloaded;
    }

    /** Adds one to a counter. */
    public static Workload counter(DataTypeStore store, int keys) {
        return new DataTypeWorkload(store, Kind.COUNTER, keys, 1, 0);
    }

    /** Adds a new member to a set. */
    public static Workload set(DataTypeStore store, int keys) {
        return new DataTypeWorkload(store, Kind.SET, keys, 1, 0);
    }

    /** Adds one to each of a map's {@code fields} counters in turn. */
    public static Workload map(DataTypeStore store, int keys, int fields) {
        return new DataTypeWorkload(store, Kind.MAP, keys, fields, 0);
    }

    /** As {@link #set}, on one set that starts with this many members. */
    public static Workload largeSet(DataTypeStore store, int members) {
        return new DataTypeWorkload(store, Kind.SET, 1, 1, members);
    }

    /** As {@link #map}, on one map that starts with all its fields. */
    public static Workload largeMap(DataTypeStore store, int fields) {
        return new DataTypeWorkload(store, Kind.MAP, 1, fields, fields);
    }

    @Override
    public Steps preload() {
        return Steps.upTo(preloaded, step -> next());
    }

    @Override
    public CompletableFuture<?> next() {
        int serial = attempted++;
        ByteString key = name(serial % keys);
        CompletableFuture<?> update = switch (kind) {
            case COUNTER -> store.increment(key);
            case SET -> store.add(key, name(serial));
            case MAP -> store.incrementField(key, name(serial / keys % fields));
        };
        return update.thenRun(() -> acknowledged.set(serial));
    }

    @Override
    public Steps checks() {
        return Steps.upTo(Math.min(keys, attempted), this::check);
    }

    private CompletableFuture<?> check(int key) {
        return switch (kind) {
            case COUNTER -> store.count(name(key)).thenAccept(count -> checkCount("counter " + key, count, key));
            case SET -> store.members(name(key)).thenAccept(members -> checkSet(key, new HashSet<>(members)));
            case MAP -> store.fieldCounts(name(key)).thenAccept(counts -> checkMap(key, counts));
        };
    }

    private void checkSet(int key, Set<ByteString> members) {
        for (long serial = key; serial < attempted; serial += keys) {
            if (!members.remove(name(serial)) && acknowledged.get((int) serial)) {
                throw new WrongAnswerException("set %d lacks the acknowledged member %d".formatted(key, serial));
            }
        }
        if (!members.isEmpty())
            throw new WrongAnswerException("set %d has a member that was never added".formatted(key));
    }

    private void checkMap(int key, Map<ByteString, Long> counts) {
        for (long field = 0; field < fields && key + field * keys < attempted; field++) {
            checkCount(
                    "field %d of map %d".formatted(field, key),
                    counts.getOrDefault(name(field), 0L),
                    key + field * keys);
        }
    }

    private void checkCount(String counter, long count, long firstSerial) {
        long least = 0;
        long most = 0;
        for (long serial = firstSerial; serial < attempted; serial += (long) keys * fields) {
            if (acknowledged.get((int) serial)) least++;
            most++;
        }
        if (count < least || count > most) {
            throw new WrongAnswerException(
                    "%s is %d after %d acknowledged of %d attempted increments".formatted(counter, count, least, most));
        }
    }

    private static ByteString name(long number) {
        return ByteString.copyFromUtf8(Long.toString(number));
    }
}
