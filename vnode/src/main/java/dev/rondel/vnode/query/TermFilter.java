package dev.rondel.vnode.query;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.rondel.crdt.codec.Bytes;

/** An unanchored regular expression over bytes, matched in time linear in the term. */
public final class TermFilter {
    private static final int MAX_BYTES = 1024;
    private static final int MAX_EXPANDED_BYTES = 4096;
    /** A counted repeat, with the end of the group or quotation that it applies to, if it does. */
    private static final Pattern REPEAT = Pattern.compile("(\\)|\\\\E)?\\{(?:\\d+,)?(\\d{1,9}),?\\}");

    private final Bytes source;
    private final Pattern pattern;

    /** Throws {@link IllegalArgumentException} with what is wrong with the expression. */
    public TermFilter(Bytes source) {
        if (source.length() > MAX_BYTES)
            throw new IllegalArgumentException("it is longer than %d bytes".formatted(MAX_BYTES));
        String text = octets(source);
        if (expandedBytes(text) > MAX_EXPANDED_BYTES) {
            throw new IllegalArgumentException(
                    "its counted repeats expand it past %d bytes".formatted(MAX_EXPANDED_BYTES));
        }
        this.source = source;
        try {
            pattern = Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException(e.getDescription() + ": " + e.getPattern(), e);
        }
    }

    /** An upper bound. RE2/J writes counted repeats out with no limit, so nested ones could fill the heap. */
    private static double expandedBytes(String text) {
        double sum = text.length();
        double product = 1;
        for (Matcher repeat = REPEAT.matcher(text); repeat.find(); ) {
            int count = Math.max(1, Integer.parseInt(repeat.group(2)));
            if (repeat.group(1) == null) sum += count;
            else product *= count;
        }
        return sum * product;
    }

    Bytes source() {
        return source;
    }

    boolean accepts(Bytes term) {
        return pattern.matcher(octets(term)).find();
    }

    /** The most steps that matching the term can take. */
    long costOf(Bytes term) {
        return (long) term.length() * pattern.programSize();
    }

    private static String octets(Bytes bytes) {
        return ISO_8859_1.decode(bytes.asBuffer()).toString();
    }
}
