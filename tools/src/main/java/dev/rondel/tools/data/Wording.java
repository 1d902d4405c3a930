package dev.rondel.tools.data;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts into words the errors that the interface fixes as Riak's Erlang terms. */
final class Wording {
    private static final List<Map.Entry<Pattern, String>> TERMS = List.of(
            term(
                    "\\{precommit_fail,\\[\\{unknown_field_type,<<(.*?)>>.*",
                    "the index name $1 must end in _bin or _int"),
            term(
                    "\\{precommit_fail,\\[\\{field_parsing_failed,\\{<<(.*?)>>,<<(.*?)>>.*",
                    "the term $2 of $1 must be a whole number"),
            term("(Bucket datatype )?`undefined` is not a supported type", "the bucket's type has no datatype"),
            term("Error no bucket type `<<(.*)>>`", "the bucket type $1 does not exist, or is not active"),
            term("Security is enabled, please STARTTLS first", "the node demands a login; give --user"),
            term("\\{too_large,(\\d+)}", "a value of $1 bytes is past object.size.maximum"),
            term("\\{pr_val_unsatisfied,(\\d+),(\\d+)}", "$2 of the key's primaries answered, and $1 must"));

    private Wording() {}

    static String plain(String error) {
        for (Map.Entry<Pattern, String> term : TERMS) {
            Matcher found = term.getKey().matcher(error);
            if (found.find()) return found.replaceFirst(term.getValue());
        }
        return error;
    }

    private static Map.Entry<Pattern, String> term(String pattern, String words) {
        return Map.entry(Pattern.compile(pattern), words);
    }
}
