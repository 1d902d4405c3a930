package dev.rondel.vnode.shard;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/** Deals a value's top-level members or fields over its shards, by the hash of their names. */
record Dealing(int shards) {
    /** The part of the operation for each shard that it touches, in the order that it first does. */
    Map<Integer, Operation> split(Operation operation) {
        Map<Integer, Operation> parts = new LinkedHashMap<>();
        if (operation instanceof Operation.Clear) return toAll(shard -> operation);
        if (operation instanceof Operation.Members members) {
            deal(members.changes(), Operation.MemberChange::member)
                    .forEach((shard, changes) -> parts.put(shard, new Operation.Members(changes)));
        } else if (operation instanceof Operation.Fields fields) {
            Map<Integer, List<Field>> removes = deal(fields.removes(), Field::name);
            removes.forEach((shard, removed) -> parts.put(shard, new Operation.Fields(removed, List.of())));
            deal(fields.updates(), update -> update.field().name())
                    .forEach((shard, updates) ->
                            parts.put(shard, new Operation.Fields(removes.getOrDefault(shard, List.of()), updates)));
        }
        // An empty operation still creates the value, and one of the wrong kind is refused where all are.
        return parts.isEmpty() ? Map.of(0, operation) : parts;
    }

    /** The part of the selection for each shard that can hold any of it. */
    Map<Integer, Selection> split(Selection selection) {
        if (!selection.path().isEmpty())
            return Map.of(shardOf(selection.path().get(0).name()), selection);
        if (!(selection.children() instanceof Selection.Named named)
                || named.fields().isEmpty()) return toAll(shard -> selection);
        Map<Integer, Selection> parts = new LinkedHashMap<>();
        deal(named.fields(), Field::name)
                .forEach((shard, fields) -> parts.put(shard, new Selection(List.of(), new Selection.Named(fields))));
        return Collections.unmodifiableMap(parts);
    }

    <T> Map<Integer, T> toAll(IntFunction<T> part) {
        Map<Integer, T> parts = new LinkedHashMap<>();
        for (int shard = 0; shard < shards; shard++) parts.put(shard, part.apply(shard));
        return parts;
    }

    private <T> Map<Integer, List<T>> deal(List<T> items, Function<T, Bytes> name) {
        return items.stream()
                .collect(Collectors.groupingBy(
                        item -> shardOf(name.apply(item)), LinkedHashMap::new, Collectors.toList()));
    }

    private int shardOf(Bytes name) {
        return Math.floorMod(name.hash64(), shards);
    }
}
