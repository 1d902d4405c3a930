package dev.rondel.lab.soak;

import dev.rondel.client.Bucket;
import dev.rondel.client.Context;
import dev.rondel.client.Fetched;
import dev.rondel.client.Field;
import dev.rondel.client.MapValue;
import java.util.ArrayList;
import java.util.List;

/** An item is a member of a nested set, and a register in a nested map. */
final class MapSubject extends CollectionSubject {
    private static final String SET = "members";
    private static final String MAP = "registers";

    MapSubject(String type, String key) {
        super(type, key);
    }

    @Override
    void add(Bucket bucket, int item) {
        bucket.map(key)
                .update(edit -> edit.add(SET, firstRow(item))
                        .map(MAP, inner -> inner.assign(Integer.toString(item), secondRow(item))));
    }

    @Override
    void remove(Bucket bucket, Context seen, List<Integer> removed) {
        String[] members = removed.stream().map(CollectionSubject::firstRow).toArray(String[]::new);
        bucket.map(key)
                .after(seen)
                .update(edit -> edit.discard(SET, members)
                        .map(MAP, inner -> removed.forEach(item -> inner.remove(Field.register(item.toString())))));
    }

    @Override
    Fetched<List<String>> rows(Bucket bucket) {
        Fetched<MapValue> read = bucket.map(key).fetch();
        List<String> rows = new ArrayList<>(read.value().set(SET));
        MapValue registers = read.value().map(MAP);
        for (Field field : registers.fields())
            rows.add(registers.entry(field).getRegisterValue().toStringUtf8());
        return new Fetched<>(rows, read.isFound(), read.context());
    }
}
