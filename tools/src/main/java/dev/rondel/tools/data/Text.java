package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.http.Json;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;

/** Users' bytes on their way from the command line, and to a terminal, which must not take them for commands. */
final class Text {
    private static final int BYTE_ESCAPES = 0xdc00;

    private Text() {}

    /** Java has by now replaced what the locale could not decode, and storing that would lose the text. */
    static String checked(String argument) {
        if (argument.indexOf('\ufffd') < 0) return argument;
        throw DataCommand.mistake(
                "an argument is not text in this locale; set LC_ALL=C.UTF-8, or give such bytes in a file");
    }

    static ByteString argument(String argument) {
        return ByteString.copyFromUtf8(checked(argument));
    }

    /** Splits {@code NAME=VALUE}. */
    static Map.Entry<String, String> pair(String argument) {
        int equals = checked(argument).indexOf('=');
        if (equals < 0) throw DataCommand.mistake("'%s' is not NAME=VALUE".formatted(argument));
        return Map.entry(argument.substring(0, equals), argument.substring(equals + 1));
    }

    static long number(String argument) {
        try {
            return Long.parseLong(argument);
        } catch (NumberFormatException e) {
            throw DataCommand.mistake("'%s' is not a whole number of 64 bits".formatted(argument));
        }
    }

    static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** As the HTTP interface has it: a byte that is not part of UTF-8 becomes a lone surrogate. */
    static String of(ByteString bytes) {
        return Json.text(Bytes.wrap(bytes.toByteArray()));
    }

    static ByteString bytes(String text) {
        return ByteString.copyFrom(Json.bytes(text).asBuffer());
    }

    static String line(ByteString bytes) {
        return line(of(bytes));
    }

    static String line(String text) {
        return escaped(text, "");
    }

    /** Keeps line breaks and tabs. */
    static String lines(ByteString bytes) {
        return escaped(of(bytes).replace("\r\n", "\n"), "\n\t");
    }

    static boolean isUnsafe(int character) {
        // The joiners are part of ordinary writing in Persian, in Indic scripts and in emoji.
        if (character == 0x200c || character == 0x200d) return false;
        return switch (Character.getType(character)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> true;
            default -> false;
        };
    }

    private static String escaped(String text, String kept) {
        StringBuilder out = new StringBuilder();
        text.codePoints().forEach(character -> {
            if (!isUnsafe(character) || kept.indexOf(character) >= 0) out.appendCodePoint(character);
            else if (character < 0x80 || (character & ~0xff) == BYTE_ESCAPES)
                out.append("\\x").append(HexFormat.of().toHexDigits((byte) character));
            else out.append("\\u{").append(Integer.toHexString(character)).append('}');
        });
        return out.toString();
    }
}
