package dev.rondel.server.admin;

import dev.rondel.server.service.RequestException;
import java.util.List;
import java.util.Map;

/**
 * An admin command's answer, for people and as one JSON object.
 *
 * @param isUnavailable whether a sound command on a dataset could not be served, and may yet take effect
 */
public record Result(boolean ok, String text, String json, boolean isUnavailable) {
    static Result of(boolean ok, List<String> lines, Map<String, ?> fields) {
        return new Result(ok, String.join("\n", lines), Json.write(fields), false);
    }

    static Result message(String text) {
        return of(true, List.of(text), Map.of("message", text));
    }

    static Result error(RequestException failure) {
        boolean isUnavailable = failure.category() == RequestException.Category.UNAVAILABLE;
        return new Result(false, failure.text(), error(failure.text()).json, isUnavailable);
    }

    static Result error(String text) {
        return of(false, List.of(text), Map.of("error", text));
    }
}
