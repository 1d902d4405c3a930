package dev.rondel.config;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The values that a property or setting takes.
 *
 * @param rule what a refusal says of them
 * @param riakTerm Riak's name for a wrong value, where it has one
 * @param reader gives the typed value, or null for a wrong one. It also reads a value's text.
 */
record Kind(String rule, @Nullable String riakTerm, Reader reader) {
    interface Reader {
        @Nullable
        Object read(Object plain);
    }

    static final Kind BOOLEAN = new Kind("use true or false", "not_boolean", plain -> switch (text(plain)) {
        case "true" -> true;
        case "false" -> false;
        default -> null;
    });

    /** A span of time, held as seconds. */
    static final Kind SECONDS = new Kind("use 10 or more seconds, or a span such as 30m, 24h or 7d", null, plain -> {
        Matcher span = Pattern.compile("(\\d{1,10}) ?([smhd]?)").matcher(text(plain));
        if (!span.matches()) return null;
        long seconds = Long.parseLong(span.group(1))
                * Map.of("m", 60, "h", 3_600, "d", 86_400).getOrDefault(span.group(2), 1);
        return seconds < 10 || seconds > Integer.MAX_VALUE ? null : Integer.valueOf((int) seconds);
    });

    static Kind integer(int least, int most) {
        String range = most == Integer.MAX_VALUE ? "of at least " + least : "from " + least + " to " + most;
        return new Kind("use a whole number " + range, "not_integer", plain -> {
            if (!text(plain).matches("\\d{1,10}")) return null;
            long number = Long.parseLong(text(plain));
            return number < least || number > most ? null : Integer.valueOf((int) number);
        });
    }

    static Kind atLeast(int least) {
        return integer(least, Integer.MAX_VALUE);
    }

    static Kind quorum(int least) {
        return new Kind("use one, quorum, all or a whole number of at least " + least, "not_valid_quorum", plain -> {
            Quorum quorum = Quorum.parse(text(plain));
            return quorum == null || quorum.resolve(1) < least ? null : quorum;
        });
    }

    static Kind oneOf(Object[] choices) {
        List<String> words = Stream.of(choices).map(Kind::text).toList();
        return new Kind("use " + Words.either(words), null, plain -> {
            int index = words.indexOf(text(plain));
            return index < 0 ? null : choices[index];
        });
    }

    /** A feature that Rondel lacks. Only the values that leave it alone pass. */
    static Kind unsupported(String feature, Object... harmless) {
        return new Kind(feature + " not supported", null, plain -> {
            for (Object value : harmless) {
                if (value.equals(plain) || text(value).equals(text(plain))) return value;
            }
            return null;
        });
    }

    static String text(Object plain) {
        return plain.toString().strip().toLowerCase(Locale.ROOT);
    }

    @Nullable
    Object read(@Nullable Object plain) {
        return plain == null ? null : reader.read(plain);
    }

    String refusal(@Nullable Object plain) {
        return "cannot be '%s': %s".formatted(Words.shown(plain), rule);
    }
}
