package dev.rondel.server.service;

import static dev.rondel.server.service.RequestException.invalid;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Selection.Range;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a data type that a client asks for, not yet checked. */
public record Query(
        List<Field> path,
        List<Field> fields,
        List<Bytes> members,
        @Nullable Bytes start,
        @Nullable Bytes end,
        boolean reverse,
        @Nullable Long maxResults,
        @Nullable Bytes continuation,
        boolean count,
        boolean contextOnly) {
    public static final Query WHOLE =
            new Query(List.of(), List.of(), List.of(), null, null, false, null, null, false, false);

    public void checkContextWanted(boolean includeContext) {
        if (contextOnly && !includeContext) throw invalid("context_only cannot be combined with include_context=false");
    }

    /** The kind of what lies at the path in a value of the given kind. */
    Kind target(Kind top) {
        if (path.size() > Operation.MAX_DEPTH) throw Errors.tooDeep();
        Kind reached = top;
        for (Field step : path) {
            if (reached != Kind.MAP)
                throw invalid("path cannot descend into a %s, only into a map".formatted(Kinds.word(reached)));
            reached = step.kind();
            if (reached != Kind.MAP && reached != Kind.SET) {
                throw invalid("path must name maps or a set; use field to read the %s '%s'"
                        .formatted(Kinds.word(reached), step.name()));
            }
        }
        return reached;
    }

    Selection selection(Kind target) {
        boolean ranged = start != null || end != null || reverse || maxResults != null || continuation != null;
        List<String> asked = new ArrayList<>();
        if (!fields.isEmpty()) asked.add(allowedIf(target == Kind.MAP, "field", target));
        if (!members.isEmpty()) asked.add(allowedIf(Kinds.isSet(target), "member", target));
        boolean listable = target == Kind.MAP || Kinds.isSet(target);
        if (ranged) asked.add(allowedIf(listable, "a range (start, end, reverse, max_results, continuation)", target));
        if (count) asked.add(allowedIf(listable, "count", target));
        if (contextOnly) asked.add("context_only");
        if (asked.size() > 1) throw invalid(asked.get(0) + " cannot be combined with " + asked.get(1));

        if (asked.isEmpty()) return new Selection(path, Range.ALL);
        if (ranged) return new Selection(path, range());
        return new Selection(
                path,
                new Selection.Named(
                        members.isEmpty()
                                ? fields
                                : members.stream().map(Field::member).toList()));
    }

    private static String allowedIf(boolean allowed, String parameter, Kind target) {
        if (!allowed) throw invalid(parameter + " does not apply to a " + Kinds.word(target));
        return parameter;
    }

    private Range range() {
        if (maxResults != null && maxResults < 1) throw invalid("max_results must be at least 1");
        int most = maxResults == null ? Range.UNLIMITED : (int) Math.min(maxResults, Range.UNLIMITED);
        boolean descending = start != null && end != null && start.compareTo(end) > 0;
        if (descending && !reverse) throw invalid("start is above end; swap them, or set reverse");
        return new Range(
                descending ? end : start, descending ? start : end, reverse, most, Options.unlessEmpty(continuation));
    }
}
