package dev.rondel.client;

import dev.rondel.pb.MapEntry;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A map as it was read. A field that is absent reads as zero, empty or disabled. */
public final class MapValue {
    private final Map<Field, MapEntry> entries = new LinkedHashMap<>();

    MapValue(List<MapEntry> entries) {
        for (MapEntry entry : entries) this.entries.put(Field.of(entry.getField()), entry);
    }

    public Set<Field> fields() {
        return Collections.unmodifiableSet(entries.keySet());
    }

    public long counter(String name) {
        return entry(Field.counter(name)).getCounterValue();
    }

    public Set<String> set(String name) {
        return Codec.TEXT.decodeSet(entry(Field.set(name)).getSetValueList());
    }

    public Optional<String> register(String name) {
        return Optional.ofNullable(entries.get(Field.register(name)))
                .map(entry -> entry.getRegisterValue().toStringUtf8());
    }

    public boolean flag(String name) {
        return entry(Field.flag(name)).getFlagValue();
    }

    public MapValue map(String name) {
        return new MapValue(entry(Field.map(name)).getMapValueList());
    }

    /** A field in the protocol's terms, for bytes that are not text. */
    public MapEntry entry(Field field) {
        return entries.getOrDefault(field, MapEntry.getDefaultInstance());
    }

    @Override
    public String toString() {
        return "a map of " + fields();
    }
}
