package dev.rondel.tools.data;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.MapField;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbLink;
import dev.rondel.pb.RpbPair;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Turns an item into the JSON that {@link ItemParser} reads. */
final class ItemWriter {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private ItemWriter() {}

    static ObjectNode write(Item item) {
        ObjectNode line = bytes(Output.object(), "key", item.key());
        DataType kind = item.kind();
        if (kind != null) line.set(Text.word(kind), data(item));
        else if (item.siblings().isEmpty()) line.putNull("value");
        else if (item.siblings().size() == 1) content(line, item.siblings().getFirst());
        else {
            ArrayNode siblings = line.putArray("siblings");
            for (RpbContent sibling : item.siblings()) content(siblings.addObject(), sibling);
        }
        return line;
    }

    /** Text goes under the name, and other bytes under {@code NAME_base64}. */
    static ObjectNode bytes(ObjectNode object, String name, ByteString bytes) {
        String text = bytes.toStringUtf8();
        return bytes.isValidUtf8() && text.indexOf(0) < 0
                ? object.put(name, text)
                : object.put(name + "_base64", Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }

    static JsonNode data(Item item) {
        return switch (requireNonNull(item.kind())) {
            case COUNTER -> NODES.numberNode(item.data().getCounterValue());
            case HLL -> NODES.numberNode(item.data().getHllValue());
            case SET, GSET -> strings(item.members());
            case MAP -> fields(item.data().getMapValueList());
        };
    }

    static String name(MapField field) {
        return Text.of(field.getName()) + "_" + Text.word(field.getType());
    }

    static JsonNode field(MapEntry entry) {
        return switch (entry.getField().getType()) {
            case COUNTER -> NODES.numberNode(entry.getCounterValue());
            case SET -> strings(entry.getSetValueList());
            case REGISTER -> NODES.stringNode(Text.of(entry.getRegisterValue()));
            case FLAG -> NODES.booleanNode(entry.getFlagValue());
            case MAP -> fields(entry.getMapValueList());
        };
    }

    private static ObjectNode fields(List<MapEntry> entries) {
        ObjectNode fields = Output.object();
        for (MapEntry entry : entries) fields.set(name(entry.getField()), field(entry));
        return fields;
    }

    private static void content(ObjectNode object, RpbContent content) {
        bytes(object, "value", content.getValue());
        if (content.hasContentType()) object.put("content_type", Text.of(content.getContentType()));
        else object.putNull("content_type");
        if (content.hasCharset()) object.put("charset", Text.of(content.getCharset()));
        if (content.hasContentEncoding()) object.put("content_encoding", Text.of(content.getContentEncoding()));
        pairs(object, "metadata", content.getUsermetaList());
        pairs(object, "indexes", content.getIndexesList());
        for (RpbLink link : content.getLinksList())
            object.withArrayProperty("links").add(strings(List.of(link.getBucket(), link.getKey(), link.getTag())));
    }

    private static void pairs(ObjectNode object, String name, List<RpbPair> pairs) {
        Map<String, List<ByteString>> grouped = new LinkedHashMap<>();
        for (RpbPair pair : pairs)
            grouped.computeIfAbsent(Text.of(pair.getKey()), _ -> new ArrayList<>())
                    .add(pair.getValue());
        grouped.forEach((key, values) -> object.withObjectProperty(name)
                .set(key, values.size() == 1 ? NODES.stringNode(Text.of(values.getFirst())) : strings(values)));
    }

    private static ArrayNode strings(List<ByteString> all) {
        ArrayNode array = NODES.arrayNode();
        for (ByteString bytes : all) array.add(Text.of(bytes));
        return array;
    }
}
