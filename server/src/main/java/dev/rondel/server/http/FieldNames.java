package dev.rondel.server.http;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.Kinds;
import dev.rondel.server.service.RequestException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** A map's field as {@code NAME_TYPE}. */
final class FieldNames {
    private static final Map<Kind, Bytes> SUFFIXES = new EnumMap<>(Kind.class);

    static {
        for (Kind kind : List.of(Kind.COUNTER, Kind.SET, Kind.REGISTER, Kind.FLAG, Kind.MAP)) {
            SUFFIXES.put(kind, Bytes.utf8("_" + Kinds.word(kind)));
        }
    }

    private FieldNames() {}

    static Bytes of(Field field) {
        return field.name().concat(requireNonNull(SUFFIXES.get(field.kind())));
    }

    static Field parse(Bytes text) {
        for (Map.Entry<Kind, Bytes> suffix : SUFFIXES.entrySet()) {
            int nameLength = text.length() - suffix.getValue().length();
            if (nameLength >= 0 && text.from(nameLength).equals(suffix.getValue()))
                return new Field(text.slice(0, nameLength), suffix.getKey());
        }
        throw RequestException.invalid(
                "Invalid map field name '%s': it must end in _counter, _set, _register, _flag or _map".formatted(text));
    }
}
