package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.config.Words;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.DtValue;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MapField.MapFieldType;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbLink;
import dev.rondel.pb.RpbPair;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads an item from JSON. Anything that would be dropped or guessed at is refused. */
final class ItemParser {
    private static final List<String> CONTENT = List.of(
            "value", "value_base64", "content_type", "charset", "content_encoding", "metadata", "indexes", "links");
    private static final List<String> FORMS =
            List.of("value", "value_base64", "siblings", "counter", "set", "gset", "map");
    private static final List<String> KEYS = List.of("key", "key_base64");

    private ItemParser() {}

    static Item parse(JsonNode line) {
        expect(line.isObject(), "a line", "one JSON object, such as {\"key\":\"a\",\"value\":\"b\"}");
        allowOnly(
                line,
                Stream.of(KEYS, FORMS, CONTENT).flatMap(List::stream).distinct().toList());
        ByteString key = bytes(line, oneOf(line, KEYS));
        expect(!key.isEmpty(), "the key", "at least one byte");
        String form = oneOf(line, FORMS);
        ObjectNode rest = ((ObjectNode) line).remove(KEYS);
        if (CONTENT.contains(form)) return Item.object(key, List.of(content(rest)));
        expect(rest.size() == 1, form, "alone with the key");
        JsonNode value = line.path(form);
        DataType kind = Item.kindNamed(form);
        if (kind == null) {
            expect(value.isArray() && !value.isEmpty(), form, "an array of one or more values");
            return Item.object(key, value.valueStream().map(ItemParser::content).toList());
        }
        DtValue.Builder data = DtValue.newBuilder();
        switch (kind) {
            case COUNTER -> data.setCounterValue(number(form, value));
            case SET -> data.addAllSetValue(strings(form, value));
            case GSET -> data.addAllGsetValue(strings(form, value));
            default -> data.addAllMapValue(fields(form, value));
        }
        return Item.dataType(key, kind, data.build());
    }

    /** Reads {@code NAME_TYPE}. */
    static MapField field(String name) {
        for (MapFieldType type : MapFieldType.values()) {
            String suffix = "_" + Text.word(type);
            if (name.endsWith(suffix)) {
                return MapField.newBuilder()
                        .setName(Text.bytes(name.substring(0, name.length() - suffix.length())))
                        .setType(type)
                        .build();
            }
        }
        throw DataCommand.mistake(
                "the field '%s' must end in _counter, _set, _register, _flag or _map".formatted(Words.shown(name)));
    }

    private static RpbContent content(JsonNode object) {
        expect(object.isObject(), "a sibling", "an object");
        allowOnly(object, CONTENT);
        String form = oneOf(object, List.of("value", "value_base64"));
        JsonNode value = object.path(form);
        expect(!value.isNull(), form, "something other than null");
        boolean isJson = form.equals("value") && !value.isString();
        RpbContent.Builder content =
                RpbContent.newBuilder().setValue(isJson ? Text.bytes(value.toString()) : bytes(object, form));
        if (!object.has("content_type")) {
            String plain = form.equals("value") ? "text/plain" : "application/octet-stream";
            content.setContentType(ByteString.copyFromUtf8(isJson ? "application/json" : plain));
        }
        if (object.hasNonNull("content_type")) content.setContentType(bytes(object, "content_type"));
        if (object.hasNonNull("charset")) content.setCharset(bytes(object, "charset"));
        if (object.hasNonNull("content_encoding")) content.setContentEncoding(bytes(object, "content_encoding"));
        JsonNode links = object.path("links");
        expect(links.isArray() || !object.hasNonNull("links"), "links", "an array");
        for (JsonNode link : links) {
            List<ByteString> parts = strings("a link", link);
            expect(parts.size() == 3, "a link", "[bucket, key, tag]");
            content.addLinks(RpbLink.newBuilder()
                    .setBucket(parts.get(0))
                    .setKey(parts.get(1))
                    .setTag(parts.get(2)));
        }
        return content.addAllUsermeta(pairs(object, "metadata"))
                .addAllIndexes(pairs(object, "indexes"))
                .build();
    }

    private static List<RpbPair> pairs(JsonNode parent, String name) {
        JsonNode object = parent.path(name);
        expect(object.isObject() || !parent.hasNonNull(name), name, "an object");
        List<RpbPair> pairs = new ArrayList<>();
        object.forEachEntry((key, values) -> {
            for (ByteString value : values.isArray() ? strings(key, values) : List.of(string(key, values)))
                pairs.add(RpbPair.newBuilder()
                        .setKey(Text.bytes(key))
                        .setValue(value)
                        .build());
        });
        return pairs;
    }

    private static List<MapEntry> fields(String what, JsonNode object) {
        expect(object.isObject(), what, "an object");
        List<MapEntry> entries = new ArrayList<>();
        object.forEachEntry((name, value) -> {
            MapEntry.Builder entry = MapEntry.newBuilder().setField(field(name));
            switch (entry.getField().getType()) {
                case COUNTER -> entry.setCounterValue(number(name, value));
                case SET -> entry.addAllSetValue(strings(name, value));
                case REGISTER -> entry.setRegisterValue(string(name, value));
                case MAP -> entry.addAllMapValue(fields(name, value));
                case FLAG -> {
                    expect(value.isBoolean(), name, "true or false");
                    entry.setFlagValue(value.booleanValue());
                }
            }
            entries.add(entry.build());
        });
        return entries;
    }

    private static ByteString bytes(JsonNode object, String name) {
        ByteString text = string(name, object.path(name));
        if (!name.endsWith("_base64")) return text;
        try {
            return ByteString.copyFrom(Base64.getDecoder().decode(text.toByteArray()));
        } catch (IllegalArgumentException e) {
            throw DataCommand.mistake("%s is not base64 (%s)".formatted(name, e.getMessage()));
        }
    }

    private static List<ByteString> strings(String what, JsonNode array) {
        expect(array.isArray(), what, "an array");
        return array.valueStream().map(each -> string("each of " + what, each)).toList();
    }

    private static ByteString string(String what, JsonNode value) {
        expect(value.isString() || value.isIntegralNumber(), what, "a string");
        return Text.bytes(value.asString());
    }

    private static long number(String what, JsonNode value) {
        expect(value.canConvertToLong() && value.canConvertToExactIntegral(), what, "a whole number of 64 bits");
        return value.longValue();
    }

    private static String oneOf(JsonNode object, List<String> names) {
        List<String> present = names.stream().filter(object::has).toList();
        if (present.size() == 1) return present.getFirst();
        throw DataCommand.mistake("there must be exactly one of " + String.join(", ", names));
    }

    private static void allowOnly(JsonNode object, List<String> known) {
        object.forEachEntry((name, _) -> {
            if (!known.contains(name))
                throw DataCommand.mistake(
                        "unknown field '%s'; %s".formatted(Words.shown(name), Words.suggestion(name, known)));
        });
    }

    private static void expect(boolean holds, String what, String shape) {
        if (!holds) throw DataCommand.mistake("%s must be %s".formatted(Words.shown(what), shape));
    }
}
