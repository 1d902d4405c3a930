package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads a selection of a data type in batches, touching only the rows it returns. The rows must not change meanwhile. */
public final class Traversal {
    private static final int BYTES_PER_ELEMENT = 32;

    private record Span(Bytes from, Bytes to, boolean reverse) {}

    private final RowSource rows;
    private final Bytes base;
    private final Row baseRow;
    private final Deque<Span> spans = new ArrayDeque<>();
    private final List<Element> scalar = new ArrayList<>();
    private int childrenLeft = Selection.Range.UNLIMITED;
    private Bytes lastChild = Bytes.EMPTY;
    private boolean leftChildrenOut;

    /** Throws {@link RefusedException} if the selection does not fit the kind. */
    public Traversal(RowSource rows, Kind kind, Selection selection) {
        this.rows = rows;
        base = descend(kind, selection.path());
        baseRow = Row.decode(rows.row(base));
        if (kind == Kind.COUNTER || kind == Kind.HLL) planScalar(kind, selection);
        else if (selection.children() instanceof Selection.Named named) planNamed(named);
        else if (selection.children() instanceof Selection.Range range) planRange(range);
    }

    public boolean found() {
        return baseRow.exists();
    }

    /** The totals of all that is at the selected path, selected or not. */
    public Tally tally() {
        return baseRow.below();
    }

    public boolean isDone() {
        return spans.isEmpty() && scalar.isEmpty();
    }

    /** Once done: where the next page starts, if {@code maxResults} left children out. */
    public @Nullable Bytes continuation() {
        return leftChildrenOut ? lastChild.from(base.length()) : null;
    }

    /** The {@link #continuation} of a page that ends with this child of a set or map. */
    public static Bytes positionOf(Kind parent, Field child) {
        return Paths.child(Paths.top(parent), child).from(1);
    }

    /** The next elements, stopping once they take about this many bytes. */
    public List<Element> next(int maxBytes) {
        List<Element> batch = new ArrayList<>(scalar);
        scalar.clear();
        long room = maxBytes;
        while (room > 0 && !spans.isEmpty()) {
            Span span = spans.pop();
            if (span.reverse && Paths.isMap(base)) splitOffLastField(span);
            else room = read(span, room, batch);
        }
        return batch;
    }

    /** Fields come in reverse, but what is nested in each stays in document order. */
    private void splitOffLastField(Span span) {
        try (Cursor cursor = rows.scan(span.from, span.to, true)) {
            if (!cursor.next()) return;
            Bytes field = cursor.key().slice(0, Paths.stepEnd(cursor.key(), base.length()));
            spans.push(new Span(span.from, field, true));
            spans.push(new Span(field, Paths.pastField(field), false));
        }
    }

    private long read(Span span, long roomBefore, List<Element> batch) {
        long room = roomBefore;
        if (span.to.equals(span.from.append(0))) {
            Bytes value = rows.row(span.from);
            return value == null ? room - BYTES_PER_ELEMENT : room - emit(span.from, value, batch);
        }
        try (Cursor cursor = rows.scan(span.from, span.to, span.reverse)) {
            while (!leftChildrenOut && cursor.next()) {
                Bytes path = cursor.key();
                room -= emit(path, cursor.value(), batch);
                if (room <= 0 && !leftChildrenOut) {
                    spans.push(
                            span.reverse ? new Span(span.from, path, true) : new Span(path.append(0), span.to, false));
                    break;
                }
            }
        }
        return room;
    }

    private int emit(Bytes path, Bytes value, List<Element> batch) {
        int depth = 0;
        int start = base.length();
        for (int end = Paths.stepEnd(path, start); end < path.length(); end = Paths.stepEnd(path, start)) {
            start = end;
            depth++;
        }
        if (depth == 0) {
            if (childrenLeft-- == 0) {
                leftChildrenOut = true;
                spans.clear();
                return 0;
            }
            lastChild = path;
        }
        Field field = Paths.lastStep(path, start);
        Bytes payload = field.kind() == Kind.MEMBER
                ? Bytes.EMPTY
                : Leaves.read(field.kind(), Row.decode(value).entries());
        batch.add(new Element(depth, field, payload));
        return path.length() + payload.length() + BYTES_PER_ELEMENT;
    }

    private static Bytes descend(Kind kind, List<Field> steps) {
        if (steps.size() > Operation.MAX_DEPTH) throw RefusedException.tooDeep();
        Bytes path = Paths.top(kind);
        for (Field step : steps) {
            if (!Paths.isMap(path) || (step.kind() != Kind.MAP && step.kind() != Kind.SET)) {
                throw new RefusedException("a path leads through maps and ends at a map or a set");
            }
            path = Paths.child(path, step);
        }
        return path;
    }

    private void planScalar(Kind kind, Selection selection) {
        if (selection.equals(Selection.NOTHING)) return;
        if (!selection.equals(Selection.ALL))
            throw new RefusedException("a %s has no parts to select".formatted(Draft.nameOf(kind)));
        if (!found()) return;
        BigInteger number =
                kind == Kind.HLL ? BigInteger.valueOf(Hll.estimate(rows, base)) : Leaves.counter(baseRow.entries());
        scalar.add(new Element(0, new Field(Bytes.EMPTY, kind), Leaves.number(number)));
    }

    private void planNamed(Selection.Named named) {
        SortedMap<Bytes, Field> inOrder = new TreeMap<>();
        for (Field field : named.fields()) {
            if ((field.kind() == Kind.MEMBER) == Paths.isMap(base)) {
                throw new RefusedException("a map has fields and a set has members; ask for the one that fits");
            }
            inOrder.put(Paths.child(base, field), field);
        }
        if (!found()) return;
        inOrder.forEach((path, field) ->
                spans.add(new Span(path, field.kind().hasChildren() ? Paths.pastField(path) : path.append(0), false)));
    }

    private void planRange(Selection.Range range) {
        if (range.maxResults() < 1) throw new RefusedException("max_results must be 1 or more");
        Bytes from = range.start() == null ? Paths.firstBelow(base) : Paths.firstNamed(base, range.start());
        Bytes to = range.end() == null ? Paths.pastField(base) : Paths.pastNamed(base, range.end());
        if (range.continuation() != null) {
            Bytes last = childNamedBy(range.continuation());
            if (range.reverse()) to = Bytes.min(to, last);
            else from = Bytes.max(from, Paths.pastChild(base, last));
        }
        childrenLeft = range.maxResults();
        if (found() && from.compareTo(to) < 0) spans.add(new Span(from, to, range.reverse()));
    }

    private Bytes childNamedBy(Bytes continuation) {
        Bytes path = base.concat(continuation);
        try {
            if (!continuation.isEmpty()
                    && Paths.child(base, Paths.lastStep(path, base.length())).equals(path)) return path;
        } catch (MalformedException notAStep) {
            // Refused below, like any other continuation that names no child.
        }
        throw new RefusedException("the continuation is not from a read of this path");
    }
}
