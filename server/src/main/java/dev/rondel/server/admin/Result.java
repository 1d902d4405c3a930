package dev.rondel.server.admin;

import java.util.List;
import java.util.Map;

/** An admin command's answer, for people and as one JSON object. */
public record Result(boolean ok, String text, String json) {
    static Result of(boolean ok, List<String> lines, Map<String, ?> fields) {
        return new Result(ok, String.join("\n", lines), Json.write(fields));
    }

    static Result message(String text) {
        return of(true, List.of(text), Map.of("message", text));
    }

    static Result error(String text) {
        return of(false, List.of(text), Map.of("error", text));
    }
}
