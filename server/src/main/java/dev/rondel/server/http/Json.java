package dev.rondel.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.crdt.Draft;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CharsetEncoder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/**
 * JSON in and out. Names, members and registers are bytes, and JSON has only text: a byte that is not part of UTF-8
 * travels as the lone surrogate U+DC00 plus its value, which no real text holds, and so comes back unchanged.
 */
public final class Json {
    /** Names are users' data, and not worth interning. */
    static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Draft.MAX_BYTES)
                    .maxNameLength(Draft.MAX_BYTES)
                    .build())
            .build();

    private static final Bytes BYTE_ORDER_MARK = Bytes.utf8("\ufeff");
    private static final char REPLACEMENT = '\ufffd';
    private static final int BYTE_ESCAPES = 0xdc00;

    interface Reader<T> {
        /** Reads the value that starts at the parser's current token. */
        T read(JsonParser in);
    }

    /** Loaded on first use, which updates and reads of data never are. */
    private static final class Binding {
        static final ObjectMapper MAPPER = JsonMapper.builder()
                .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build();
    }

    private Json() {}

    static <T> T read(Bytes body, Reader<T> reader) {
        ByteBuffer json = (body.startsWith(BYTE_ORDER_MARK) ? body.from(BYTE_ORDER_MARK.length()) : body).asBuffer();
        try (JsonParser in = FACTORY.createParser(
                ObjectReadContext.empty(),
                new InputStreamReader(new ByteBufInputStream(Unpooled.wrappedBuffer(json)), UTF_8.newDecoder()))) {
            if (in.nextToken() == null) throw undecodable("the body is empty");
            T value = reader.read(in);
            if (in.nextToken() != null) throw undecodable("more follows the first value");
            return value;
        } catch (JacksonException e) {
            if (e.getCause() instanceof CharacterCodingException)
                throw RequestException.invalid("Malformed JSON submitted, invalid UTF-8");
            throw undecodable(e.getOriginalMessage());
        }
    }

    /** Maps, lists, strings, numbers and booleans. */
    static @Nullable Object readPlain(Bytes body) {
        return read(body, in -> Optional.ofNullable(Binding.MAPPER.readValue(in, Object.class)))
                .orElse(null);
    }

    static Bytes write(Object plain) {
        return Bytes.wrap(Binding.MAPPER.writeValueAsBytes(plain));
    }

    public static String text(Bytes bytes) {
        String plain = bytes.toUtf8();
        if (plain.indexOf(REPLACEMENT) < 0) return plain;
        ByteBuffer in = bytes.asBuffer();
        CharBuffer out = CharBuffer.allocate(bytes.length());
        CharsetDecoder decoder = UTF_8.newDecoder();
        while (decoder.decode(in, out, true).isError()) out.put((char) (BYTE_ESCAPES + Byte.toUnsignedInt(in.get())));
        return out.flip().toString();
    }

    public static Bytes bytes(String text) {
        CharBuffer in = CharBuffer.wrap(text);
        // A lone surrogate takes one byte either way.
        ByteBuffer out = ByteBuffer.allocate(text.getBytes(UTF_8).length);
        CharsetEncoder encoder = UTF_8.newEncoder();
        while (encoder.encode(in, out, true).isError()) {
            int escaped = in.get() - BYTE_ESCAPES;
            if (escaped < 0x80 || escaped > 0xff) throw undecodable("a string holds half of a surrogate pair");
            out.put((byte) escaped);
        }
        return Bytes.wrap(out.array(), 0, out.position());
    }

    private static RequestException undecodable(String problem) {
        return RequestException.invalid("Couldn't decode JSON: " + problem);
    }
}
