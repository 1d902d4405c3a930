package dev.rondel.config;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Properties that were refused. The message names each and says what is allowed. */
public final class InvalidPropsException extends RuntimeException {
    private static final long serialVersionUID = 1;

    record Problem(
            String property, String complaint, @Nullable String riakTerm) {
        Problem(String property, String complaint) {
            this(property, complaint, null);
        }

        String sentence() {
            return Words.shown(property) + " " + complaint;
        }

        String term() {
            String why = riakTerm != null ? riakTerm : '"' + complaint.replace('"', '\'') + '"';
            return "{" + Words.shown(property) + "," + why + "}";
        }
    }

    private final transient List<Problem> problems;

    private InvalidPropsException(List<Problem> problems) {
        this.problems = List.copyOf(problems);
    }

    static void throwIfAny(List<Problem> problems) {
        if (!problems.isEmpty()) throw new InvalidPropsException(problems);
    }

    /** One line for each refused property. */
    @Override
    public String getMessage() {
        return problems.stream().map(Problem::sentence).collect(Collectors.joining("\n"));
    }

    /** The refusal as Riak words it, which applications match on. */
    public String riakMessage() {
        return problems.stream()
                .map(Problem::term)
                .collect(Collectors.joining(",", "Invalid bucket properties: [", "]"));
    }

    List<Problem> problems() {
        return problems;
    }
}
