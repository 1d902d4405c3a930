package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.Content;
import dev.rondel.pb.DtFetchResp.DataType;
import dev.rondel.pb.MapEntry;
import dev.rondel.pb.RpbContent;
import dev.rondel.tools.CommandFailure;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.CharacterEscapes;
import tools.jackson.core.io.SerializedString;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** A command's answer, as JSON Lines or as aligned text. Only {@link #raw} lets control characters through. */
final class Output implements AutoCloseable {
    /** A longer table is aligned this many rows at a time. */
    private static final int HELD_ROWS = 1000;

    private static final int WIDEST_PADDING = 60;

    private final OutputStream out;
    private final boolean json;
    private final List<List<String>> rows = new ArrayList<>();
    private final Map<Integer, Integer> widths = new HashMap<>();
    private boolean hasHeading;

    Output(OutputStream out, boolean json) {
        this.out = new BufferedOutputStream(out);
        this.json = json;
    }

    static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** Gives the object, or else a row of text. */
    void either(ObjectNode object, String... cells) {
        if (json) json(object);
        else row(cells);
    }

    /** A change says nothing, except in JSON. */
    void done() {
        if (json) json(object().put("ok", true));
    }

    /** Only the first counts. */
    void heading(String... names) {
        if (!json && !hasHeading) row(names);
        hasHeading = true;
    }

    void item(Item item) {
        DataType kind = item.kind();
        if (json) json(ItemWriter.write(item));
        else if (kind == null) item.siblings().forEach(this::sibling);
        else if (kind == DataType.MAP) fields("", item.data().getMapValueList());
        else if (kind == DataType.SET || kind == DataType.GSET)
            item.members().forEach(member -> row(Text.line(member)));
        else row(ItemWriter.data(item).toString());
    }

    /** The item in one cell of a table. */
    static String cell(Item item) {
        if (item.kind() != null) return Text.line(ItemWriter.data(item).toString());
        return item.siblings().isEmpty()
                ? "(none)"
                : Text.line(item.siblings().getFirst().getValue());
    }

    void raw(ByteString bytes) {
        try {
            bytes.writeTo(out);
        } catch (IOException e) {
            throw CommandFailure.unwritten(e);
        }
    }

    @Override
    public void close() {
        printRows();
        try {
            out.flush();
        } catch (IOException e) {
            throw CommandFailure.unwritten(e);
        }
    }

    private void sibling(RpbContent content) {
        heading("MODIFIED", "TYPE", "VALUE");
        row(
                new Content(content).lastModified().toString(),
                Text.line(content.getContentType()),
                Text.line(content.getValue()));
    }

    private void fields(String path, List<MapEntry> entries) {
        heading("FIELD", "VALUE");
        for (MapEntry entry : entries) {
            String name = path + Text.line(ItemWriter.name(entry.getField()));
            JsonNode value = ItemWriter.field(entry);
            if (entry.getMapValueCount() > 0) fields(name + "/", entry.getMapValueList());
            else row(name, Text.line(value.isString() ? value.asString() : value.toString()));
        }
    }

    private void json(ObjectNode object) {
        try {
            out.write(SafeEscapes.WRITER.writeValueAsBytes(object));
            out.write('\n');
        } catch (IOException e) {
            throw CommandFailure.unwritten(e);
        }
    }

    private void row(String... cells) {
        rows.add(List.of(cells));
        for (int i = 0; i < cells.length; i++) widths.merge(i, Math.min(width(cells[i]), WIDEST_PADDING), Math::max);
        if (rows.size() == HELD_ROWS || cells[cells.length - 1].length() > 1 << 16) printRows();
    }

    private void printRows() {
        for (List<String> cells : rows) {
            StringBuilder line = new StringBuilder(cells.getFirst());
            for (int i = 1; i < cells.size(); i++) {
                int padding = Math.max(0, widths.getOrDefault(i - 1, 0) - width(cells.get(i - 1)));
                line.append(" ".repeat(padding + 2)).append(cells.get(i));
            }
            raw(ByteString.copyFromUtf8(line.append('\n').toString()));
        }
        rows.clear();
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }

    /** JSON itself escapes only the control characters of ASCII. */
    private static final class SafeEscapes extends CharacterEscapes {
        static final ObjectWriter WRITER = new ObjectMapper().writer(new SafeEscapes());

        private static final long serialVersionUID = 1;

        @Override
        public int[] getEscapeCodesForAscii() {
            int[] codes = standardAsciiEscapesForJSON();
            codes[0x7f] = ESCAPE_STANDARD;
            return codes;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int character) {
            if (!Text.isUnsafe(character)) return null;
            return new SerializedString("\\u" + HexFormat.of().toHexDigits((char) character));
        }
    }
}
