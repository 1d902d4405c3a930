package dev.rondel.server.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.server.service.RequestException.Category;
import dev.rondel.vnode.Content.Pair;
import dev.rondel.vnode.Key;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks an object's index entries and gives them their one stored form. */
final class Indexes {
    /** Over HTTP a name is sent once and stored with each of its terms. */
    private static final int MAX_NAME_BYTES = 255;

    /** Each entry becomes a row that repeats the key and its bucket, and all are written in one step. */
    private static final int MAX_ROW_BYTES = 8 << 20;

    private static final long ROW_OVERHEAD_BYTES = 32;

    private static final Pattern INTEGER = Pattern.compile("(?:\\+|(-))?(?=\\d)0*+(\\d*+)");

    private Indexes() {}

    /** The entries with names in lower case, integers without padding, and no repeats. */
    static List<Pair> normalize(List<Pair> entries) {
        if (entries.isEmpty()) return entries;
        // Sorted rather than hashed, so that chosen terms cannot make this slow.
        Set<Pair> distinct = new TreeSet<>(Comparator.comparing(Pair::key).thenComparing(Pair::value));
        for (Pair entry : entries) distinct.add(normalize(lowerCase(entry.key()), entry.value()));
        return List.copyOf(distinct);
    }

    static void checkSize(Key key, List<Pair> entries) {
        if (entries.isEmpty()) return;
        entries.forEach(entry -> checkName(entry.key()));
        long shared = ROW_OVERHEAD_BYTES
                + key.bucket().type().length()
                + key.bucket().name().length()
                + key.name().length();
        long bytes = entries.stream()
                .mapToLong(
                        entry -> shared + entry.key().length() + entry.value().length())
                .sum();
        if (bytes <= MAX_ROW_BYTES) return;
        throw RequestException.invalid(
                "an object's index entries may take at most %d bytes, each counted with its key and bucket; these take %d"
                        .formatted(MAX_ROW_BYTES, bytes));
    }

    private static void checkName(Bytes name) {
        if (name.length() > MAX_NAME_BYTES)
            throw RequestException.invalid("an index name may take at most %d bytes".formatted(MAX_NAME_BYTES));
    }

    static Pair normalize(Bytes name, Bytes term) {
        checkName(name);
        if (term.length() > Limits.MAX_NAME_BYTES)
            throw RequestException.invalid("an index term may take at most %d bytes".formatted(Limits.MAX_NAME_BYTES));
        String text = name.toUtf8();
        if (text.endsWith("_bin")) return new Pair(name, term);
        if (!text.endsWith("_int")) {
            throw refusal(
                    "unknown_field_type," + Errors.binary(name), "Unknown field type for field: '%s'.".formatted(name));
        }
        Matcher number = INTEGER.matcher(ISO_8859_1.decode(term.asBuffer()));
        if (!number.matches()) {
            throw refusal(
                    "field_parsing_failed,{" + Errors.binary(name) + "," + Errors.binary(term) + "}",
                    "Could not parse field '%s', value '%s'.".formatted(name, term));
        }
        String sign = number.group(1) == null ? "" : "-";
        return new Pair(name, Bytes.utf8(number.group(2).isEmpty() ? "0" : sign + number.group(2)));
    }

    /** Changes only ASCII letters, as a name may be any bytes. */
    static Bytes lowerCase(Bytes name) {
        byte[] lower = name.toArray();
        for (int i = 0; i < lower.length; i++) {
            if (lower[i] >= 'A' && lower[i] <= 'Z') lower[i] = (byte) Character.toLowerCase(lower[i]);
        }
        return Bytes.wrap(lower);
    }

    private static RequestException refusal(String reason, String text) {
        return new RequestException(Category.INVALID, "{precommit_fail,[{" + reason + "}]}", text);
    }
}
