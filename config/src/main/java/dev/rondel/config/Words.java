package dev.rondel.config;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The wording shared by refusals of settings, properties and commands. */
public final class Words {
    private static final int LONGEST_QUOTE = 60;

    private Words() {}

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** A user's text, short and on one line, so that it is safe in a reply or a log. */
    public static String shown(@Nullable Object value) {
        String text = String.valueOf(value);
        String head = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
        return head.replaceAll("\\p{Cntrl}", "?");
    }

    static String either(List<String> choices) {
        int last = choices.size() - 1;
        return last == 0
                ? choices.getFirst()
                : String.join(", ", choices.subList(0, last)) + " or " + choices.get(last);
    }

    /** Points to the known name nearest an unknown one, or lists them all when none is near. */
    public static String suggestion(String unknown, List<String> known) {
        String nearest = nearest(unknown, known);
        return nearest != null ? "did you mean " + nearest + "?" : "use " + either(known);
    }

    static @Nullable String nearest(String unknown, List<String> known) {
        String typed = shown(unknown).toLowerCase(Locale.ROOT);
        ToIntFunction<String> gap = name -> name.startsWith(typed + ".") ? 0 : editDistance(typed, name);
        String nearest = Collections.min(known, Comparator.comparingInt(gap));
        return gap.applyAsInt(nearest) <= (typed.length() + 2) / 3 ? nearest : null;
    }

    private static int editDistance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 1; i <= from.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= to.length(); j++) {
                int replaced = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
