package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.Bucket;
import dev.rondel.client.Codec;
import dev.rondel.client.ConditionFailedException;
import dev.rondel.client.Content;
import dev.rondel.client.Context;
import dev.rondel.client.DataTypeRef;
import dev.rondel.client.Fetched;
import dev.rondel.client.ObjectRef;
import dev.rondel.pb.CounterOp;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MapField.MapFieldType;
import dev.rondel.pb.MapOp;
import dev.rondel.pb.MapUpdate;
import dev.rondel.pb.Quorums;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.SetOp;
import dev.rondel.tools.CommandFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes items so that writing one again, after any failure, gives the same value. */
final class Loader {
    /** Keeps an update well within the limits on its size and its members. */
    private static final int UPDATE_BYTES = 128 << 10;

    /** Reads all replicas: a write that failed in an earlier run may be on one only, and must be replaced too. */
    private final Bucket bucket;

    /** Demands all primaries too: a counter is moved by its difference, so it must not miss such a write. */
    private final Bucket everyReplica;

    Loader(Bucket bucket) {
        this.bucket = bucket.with(options -> options.r(Quorums.ALL));
        this.everyReplica = bucket.with(options -> options.r(Quorums.ALL).pr(Quorums.ALL));
    }

    void load(Item item) {
        DataType kind = item.kind();
        if (kind == null) {
            replace(bucket.object(item.key()), item.siblings());
            return;
        }
        DataTypeRef ref = bucket.dataType(item.key());
        switch (kind) {
            case COUNTER -> {
                Fetched<Long> now =
                        everyReplica.dataType(item.key()).asCounter().fetch();
                long gap = gap(now.value(), item.data().getCounterValue());
                if (gap != 0 || !now.isFound()) ref.asCounter().increment(gap);
            }
            case SET -> batches(item.members()).forEach(ref.asSet(Codec.BYTES)::addAll);
            case GSET -> batches(item.members()).forEach(ref.asGSet(Codec.BYTES)::addAll);
            case MAP -> {
                List<MapUpdate> updates =
                        updates(item.key(), List.of(), item.data().getMapValueList());
                for (List<MapUpdate> batch : batches(updates, MapUpdate::getSerializedSize))
                    ref.update(DtOp.newBuilder()
                            .setMapOp(MapOp.newBuilder().addAllUpdates(batch))
                            .build());
            }
            case HLL -> throw DataCommand.refusal("an hll cannot be made from its estimate");
        }
    }

    private static void replace(ObjectRef ref, List<RpbContent> siblings) {
        ref.put(new Content(siblings.getFirst()));
        if (siblings.size() == 1) return;
        // Puts with one context do not see each other. With none, each would overwrite the last in the type default.
        Context shared = ref.head().context();
        try {
            for (RpbContent sibling : siblings) ref.put(new Content(sibling), shared);
        } catch (ConditionFailedException transactional) {
            throw keepsNoSiblings(siblings);
        }
        if (ref.head().values().size() == 1) throw keepsNoSiblings(siblings);
    }

    private static CommandFailure keepsNoSiblings(List<RpbContent> siblings) {
        return DataCommand.refusal(
                "the bucket kept one of %d siblings; use one with allow_mult = true".formatted(siblings.size()));
    }

    /** Small updates that together give these fields, of the map at the path, their values. */
    private List<MapUpdate> updates(ByteString key, List<MapField> path, List<MapEntry> fields) {
        Map<MapField, Long> counts = counts(key, path, fields);
        List<MapUpdate> updates = new ArrayList<>();
        for (MapEntry entry : fields) {
            MapField field = entry.getField();
            MapUpdate.Builder update = MapUpdate.newBuilder().setField(field);
            switch (field.getType()) {
                case COUNTER ->
                    updates.add(update.setCounterOp(CounterOp.newBuilder()
                                    .setIncrement(gap(counts.getOrDefault(field, 0L), entry.getCounterValue())))
                            .build());
                case REGISTER ->
                    updates.add(update.setRegisterOp(entry.getRegisterValue()).build());
                case FLAG ->
                    updates.add(
                            update.setFlagOp(entry.getFlagValue() ? MapUpdate.FlagOp.ENABLE : MapUpdate.FlagOp.DISABLE)
                                    .build());
                case SET -> {
                    for (List<ByteString> batch : batches(entry.getSetValueList()))
                        updates.add(update.setSetOp(SetOp.newBuilder().addAllAdds(batch))
                                .build());
                }
                case MAP -> {
                    List<MapField> inner =
                            Stream.concat(path.stream(), Stream.of(field)).toList();
                    for (List<MapUpdate> batch :
                            batches(updates(key, inner, entry.getMapValueList()), MapUpdate::getSerializedSize))
                        updates.add(update.setMapOp(MapOp.newBuilder().addAllUpdates(batch))
                                .build());
                }
            }
        }
        return updates;
    }

    /** Where the counters among these fields stand now. */
    private Map<MapField, Long> counts(ByteString key, List<MapField> path, List<MapEntry> fields) {
        List<MapField> counters = fields.stream()
                .map(MapEntry::getField)
                .filter(field -> field.getType() == MapFieldType.COUNTER)
                .toList();
        if (counters.isEmpty()) return Map.of();
        return everyReplica
                .dataType(key)
                .query(query -> query.addAllPath(path).addAllFields(counters))
                .getValue()
                .getMapValueList()
                .stream()
                .collect(Collectors.toMap(MapEntry::getField, MapEntry::getCounterValue));
    }

    private static long gap(long from, long to) {
        try {
            return Math.subtractExact(to, from);
        } catch (ArithmeticException e) {
            throw DataCommand.refusal("a counter at %d is too far from %d; delete it first".formatted(from, to));
        }
    }

    private static List<List<ByteString>> batches(List<ByteString> members) {
        return batches(members, ByteString::size);
    }

    /** At least one, so that an empty set or map is made too. */
    private static <T> List<List<T>> batches(List<T> parts, ToIntFunction<T> size) {
        List<List<T>> batches = new ArrayList<>();
        int start = 0;
        long bytes = 0;
        for (int i = 0; i < parts.size(); i++) {
            bytes += size.applyAsInt(parts.get(i)) + 4L;
            if (bytes >= UPDATE_BYTES || i == parts.size() - 1) {
                batches.add(parts.subList(start, i + 1));
                start = i + 1;
                bytes = 0;
            }
        }
        return parts.isEmpty() ? List.of(parts) : batches;
    }
}
