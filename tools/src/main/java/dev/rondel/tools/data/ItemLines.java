package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.server.service.RequestException;
import dev.rondel.tools.CommandFailure;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.json.JsonMapper;

/** Reads JSON Lines, one item at a time. */
final class ItemLines {
    /** A line is copied several times on its way to the node. */
    static final int MAX_BYTES = (int) Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 10);

    private static final ObjectMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(MAX_BYTES)
                            .maxNameLength(MAX_BYTES)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private final InputStream in;
    private final byte[] buffer = new byte[64 << 10];
    private int position;
    private int filled;
    private long number;

    ItemLines(InputStream in) {
        this.in = in;
    }

    /** Names the line last read. */
    String place() {
        return "line " + number;
    }

    /** Null at the end. */
    @Nullable
    Item next() throws IOException {
        try {
            while (fill()) {
                String line = readLine();
                if (!line.isBlank()) return ItemParser.parse(MAPPER.readTree(line));
            }
            return null;
        } catch (MismatchedInputException e) {
            throw fault("more follows its first JSON value; each object needs a line of its own");
        } catch (JacksonException e) {
            // Jackson has no one class for this.
            if (e.getOriginalMessage().startsWith("Unexpected end-of-input"))
                throw fault("it ends in the middle of its JSON; each object must be whole on one line");
            throw fault("it is not JSON: " + e.getOriginalMessage());
        } catch (CommandFailure | RequestException e) {
            throw fault(String.valueOf(e.getMessage()));
        }
    }

    private String readLine() throws IOException {
        number++;
        ByteString.Output line = ByteString.newOutput();
        while (fill()) {
            int start = position;
            while (position < filled && buffer[position] != '\n') position++;
            if (position - start > MAX_BYTES - line.size())
                throw DataCommand.mistake(
                        "it is longer than %d MiB; each object needs a line of its own".formatted(MAX_BYTES >> 20));
            line.write(buffer, start, position - start);
            if (position == filled) continue;
            position++;
            break;
        }
        ByteString bytes = line.toByteString();
        String text = bytes.toStringUtf8();
        if (!bytes.isValidUtf8() || text.indexOf(0) >= 0)
            throw DataCommand.mistake("it is not UTF-8 text; save the file as UTF-8, uncompressed");
        // Files that were joined have a byte order mark on later lines too.
        return text.startsWith("\ufeff") ? text.substring(1) : text;
    }

    /** Says whether any input is left. */
    private boolean fill() throws IOException {
        if (position == filled) {
            position = 0;
            filled = in.read(buffer);
        }
        return position < filled;
    }

    private CommandFailure fault(String cause) {
        return DataCommand.refusal(place() + ": " + cause);
    }
}
