package dev.rondel.config;

import dev.rondel.config.InvalidPropsException.Problem;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The properties set on one type or bucket, each valid taken alone. Immutable. */
public final class PropOverrides {
    public static final PropOverrides NONE = new PropOverrides(new EnumMap<>(Prop.class));

    private static final int MOST_PROBLEMS = 10;

    private final EnumMap<Prop, Object> values;

    private PropOverrides(EnumMap<Prop, Object> values) {
        this.values = values;
    }

    /**
     * Reads booleans, numbers, strings, lists, {@code {mod, fun}} maps and {@link Quorum}s, by property name.
     *
     * @throws InvalidPropsException if a name or a value is wrong
     */
    public static PropOverrides of(Map<String, ? extends @Nullable Object> plain) {
        EnumMap<Prop, Object> values = new EnumMap<>(Prop.class);
        List<Problem> problems = new ArrayList<>();
        for (String name : new TreeSet<>(plain.keySet())) {
            if (problems.size() == MOST_PROBLEMS) break;
            Prop prop = Prop.named(name);
            if (prop == null) {
                problems.add(new Problem(name, "is not a property; " + Words.suggestion(name, Prop.settableNames())));
                continue;
            }
            Object value = prop.kind.read(plain.get(name));
            if (value == null)
                problems.add(new Problem(name, prop.kind.refusal(plain.get(name)), prop.kind.riakTerm()));
            else if (prop.scope != Prop.Scope.NONE) values.put(prop, value);
        }
        InvalidPropsException.throwIfAny(problems);
        return new PropOverrides(values);
    }

    public static PropOverrides decode(Decoder in) {
        Map<String, String> plain = new TreeMap<>();
        for (int left = in.count(); left > 0; left--) plain.put(in.text(), in.text());
        try {
            return of(plain);
        } catch (InvalidPropsException e) {
            throw new MalformedException(e.toString());
        }
    }

    /** Writes names and values as text, so that the table of properties is no part of the format. */
    public void encode(Encoder out) {
        out.varint(values.size());
        toMap().forEach((name, value) -> out.text(name).text(value.toString()));
    }

    /** These overrides with the change laid over them. */
    public PropOverrides with(PropOverrides change) {
        EnumMap<Prop, Object> merged = new EnumMap<>(values);
        merged.putAll(change.values);
        return new PropOverrides(merged);
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    /** Booleans, Integers and Strings by property name, as {@link #of} takes them. */
    public Map<String, Object> toMap() {
        Map<String, Object> plain = new LinkedHashMap<>();
        values.forEach((prop, value) -> plain.put(prop.word(), Prop.plain(value)));
        return plain;
    }

    @Nullable
    Object get(Prop prop) {
        return values.get(prop);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PropOverrides that && values.equals(that.values);
    }

    @Override
    public int hashCode() {
        return toMap().hashCode();
    }

    @Override
    public String toString() {
        return toMap().toString();
    }
}
