package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MapField.MapFieldType;
import java.util.Locale;

/** A field of a map, which its name and its type identify together. */
public record Field(ByteString name, MapFieldType type) {
    public static Field counter(String name) {
        return of(name, MapFieldType.COUNTER);
    }

    public static Field set(String name) {
        return of(name, MapFieldType.SET);
    }

    public static Field register(String name) {
        return of(name, MapFieldType.REGISTER);
    }

    public static Field flag(String name) {
        return of(name, MapFieldType.FLAG);
    }

    public static Field map(String name) {
        return of(name, MapFieldType.MAP);
    }

    /** As HTTP names it, such as {@code tags_set}. */
    @Override
    public String toString() {
        return name.toStringUtf8() + "_" + type.name().toLowerCase(Locale.ROOT);
    }

    static Field of(MapField field) {
        return new Field(field.getName(), field.getType());
    }

    MapField message() {
        return MapField.newBuilder().setName(name).setType(type).build();
    }

    private static Field of(String name, MapFieldType type) {
        return new Field(ByteString.copyFromUtf8(name), type);
    }
}
