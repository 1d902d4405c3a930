package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import dev.rondel.pb.CounterOp;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MapOp;
import dev.rondel.pb.MapUpdate;
import dev.rondel.pb.SetOp;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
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

    private final RiakBucket bucket;
    private final Kind kind;
    private final int keys;
    private final int fields;
    private final BitSet acknowledged = new BitSet();
    private int attempted;

    private DataTypeWorkload(RiakBucket bucket, Kind kind, int keys, int fields) {
        this.bucket = bucket;
        this.kind = kind;
        this.keys = keys;
        this.fields = fields;
    }

    /** Adds one to a counter. */
    public static Workload counter(RiakBucket bucket, int keys) {
        return new DataTypeWorkload(bucket, Kind.COUNTER, keys, 1);
    }

    /** Adds a new member to a set. */
    public static Workload set(RiakBucket bucket, int keys) {
        return new DataTypeWorkload(bucket, Kind.SET, keys, 1);
    }

    /** Adds one to each of a map's {@code fields} counters in turn. */
    public static Workload map(RiakBucket bucket, int keys, int fields) {
        return new DataTypeWorkload(bucket, Kind.MAP, keys, fields);
    }

    @Override
    public CompletableFuture<?> next() {
        int serial = attempted++;
        return bucket.update(name(serial % keys), operation(serial)).thenRun(() -> acknowledged.set(serial));
    }

    @Override
    public Steps checks() {
        return Steps.upTo(
                Math.min(keys, attempted), key -> bucket.fetch(name(key)).thenAccept(value -> check(key, value)));
    }

    private DtOp operation(int serial) {
        CounterOp.Builder addOne = CounterOp.newBuilder().setIncrement(1);
        DtOp.Builder op = switch (kind) {
            case COUNTER -> DtOp.newBuilder().setCounterOp(addOne);
            case SET -> DtOp.newBuilder().setSetOp(SetOp.newBuilder().addAdds(name(serial)));
            case MAP -> {
                var field = MapField.newBuilder()
                        .setName(name(serial / keys % fields))
                        .setType(MapField.MapFieldType.COUNTER);
                yield DtOp.newBuilder()
                        .setMapOp(MapOp.newBuilder()
                                .addUpdates(
                                        MapUpdate.newBuilder().setField(field).setCounterOp(addOne)));
            }
        };
        return op.build();
    }

    private void check(int key, DtValue value) {
        switch (kind) {
            case COUNTER -> checkCount("counter " + key, value.getCounterValue(), key);
            case SET -> checkSet(key, new HashSet<>(value.getSetValueList()));
            case MAP -> checkMap(key, value.getMapValueList());
        }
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

    private void checkMap(int key, List<MapEntry> entries) {
        Map<ByteString, Long> counts = new HashMap<>();
        for (MapEntry entry : entries) counts.put(entry.getField().getName(), entry.getCounterValue());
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
