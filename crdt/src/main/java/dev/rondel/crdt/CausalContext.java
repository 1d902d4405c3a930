package dev.rondel.crdt;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An immutable set of dots: a version vector that may have gaps. */
public final class CausalContext {
    public static final CausalContext EMPTY = new CausalContext(new Span[0]);

    private static final int BYTES_PER_SPAN = 12;

    private record Span(Actor actor, long first, long last) {
        boolean startsBefore(Span other) {
            int order = actor.compareTo(other.actor);
            return order < 0 || (order == 0 && first < other.first);
        }

        boolean endsBefore(Actor otherActor, long counter) {
            int order = actor.compareTo(otherActor);
            return order < 0 || (order == 0 && last < counter);
        }
    }

    /** Sorted, and neither overlapping nor touching, so that equal sets have equal spans. */
    private final Span[] spans;

    private CausalContext(Span[] spans) {
        this.spans = spans;
    }

    public static CausalContext of(Dot dot) {
        return new CausalContext(new Span[] {new Span(dot.actor(), dot.counter(), dot.counter())});
    }

    public boolean isEmpty() {
        return spans.length == 0;
    }

    /** Capped far above any real count, which a forged context could otherwise wrap around. */
    public long dotCount() {
        long count = 0;
        for (Span span : spans) count = Math.min(count + span.last - span.first + 1, Dot.MAX_COUNTER);
        return count;
    }

    /** About how long its encoding is. */
    long encodedBytes() {
        return (long) spans.length * BYTES_PER_SPAN;
    }

    public boolean contains(Dot dot) {
        return holds(dot.actor(), dot.counter(), dot.counter());
    }

    public boolean covers(CausalContext other) {
        for (Span span : other.spans) if (!holds(span.actor, span.first, span.last)) return false;
        return true;
    }

    private boolean holds(Actor actor, long first, long last) {
        int at = firstNotBefore(actor, last);
        return at < spans.length && spans[at].actor.equals(actor) && spans[at].first <= first;
    }

    /** Whether the actor has no next dot. Only a forged vclock can bring that about. */
    public boolean exhausts(Actor actor) {
        return next(actor).counter() > Dot.MAX_COUNTER;
    }

    /** The dot after the highest that this holds for the actor. */
    public Dot next(Actor actor) {
        int at = firstNotBefore(actor, Long.MAX_VALUE) - 1;
        return new Dot(actor, at >= 0 && spans[at].actor.equals(actor) ? spans[at].last + 1 : 1);
    }

    public CausalContext with(Dot dot) {
        return union(of(dot));
    }

    public CausalContext union(CausalContext other) {
        if (other.isEmpty()) return this;
        if (isEmpty()) return other;
        Span[] joined = new Span[spans.length + other.spans.length];
        int count = 0;
        int ours = 0;
        int theirs = 0;
        while (ours < spans.length || theirs < other.spans.length) {
            boolean oursFirst = theirs == other.spans.length
                    || (ours < spans.length && spans[ours].startsBefore(other.spans[theirs]));
            count = append(joined, count, oursFirst ? spans[ours++] : other.spans[theirs++]);
        }
        return new CausalContext(count == joined.length ? joined : Arrays.copyOf(joined, count));
    }

    public CausalContext minus(CausalContext other) {
        if (other.covers(this)) return EMPTY;
        List<Span> left = new ArrayList<>();
        for (Span span : spans) {
            long from = span.first;
            for (int at = other.firstNotBefore(span.actor, from); at < other.spans.length; at++) {
                Span cut = other.spans[at];
                if (span.endsBefore(cut.actor, cut.first)) break;
                if (cut.first > from) left.add(new Span(span.actor, from, cut.first - 1));
                from = cut.last + 1;
            }
            if (from <= span.last) left.add(new Span(span.actor, from, span.last));
        }
        return new CausalContext(left.toArray(Span[]::new));
    }

    /** The dots whose actors pass the test. */
    public CausalContext only(Predicate<Actor> wanted) {
        return new CausalContext(
                Arrays.stream(spans).filter(span -> wanted.test(span.actor)).toArray(Span[]::new));
    }

    /** The least plain version vector that covers this: one entry for each actor, however many gaps there are. */
    public CausalContext withoutGaps() {
        Span[] filled = new Span[spans.length];
        int count = 0;
        for (Span span : spans) count = append(filled, count, new Span(span.actor, 1, span.last));
        return new CausalContext(Arrays.copyOf(filled, count));
    }

    private int firstNotBefore(Actor actor, long counter) {
        int low = 0;
        int high = spans.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (spans[middle].endsBefore(actor, counter)) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    /** Adds the span after the first {@code count}, or joins it to the last of them. Gives the new count. */
    private static int append(Span[] sorted, int count, Span span) {
        if (count == 0 || sorted[count - 1].endsBefore(span.actor, span.first - 1)) {
            sorted[count] = span;
            return count + 1;
        }
        Span end = sorted[count - 1];
        if (end.last < span.last) sorted[count - 1] = new Span(span.actor, end.first, span.last);
        return count;
    }

    public void encode(Encoder out) {
        out.varint(spans.length);
        for (Span span : spans) {
            span.actor.encode(out);
            out.varint(span.first).varint(span.last);
        }
    }

    public static CausalContext decode(Decoder in) {
        int count = in.count();
        if (count == 0) return EMPTY;
        Span[] spans = new Span[count];
        for (int i = 0; i < count; i++) {
            Span span = new Span(Actor.decode(in), in.varint(), in.varint());
            boolean inRange = span.first >= 1 && span.first <= span.last && span.last <= Dot.MAX_COUNTER;
            if (!inRange || (i > 0 && !spans[i - 1].endsBefore(span.actor, span.first - 1))) {
                throw new MalformedException("a context's dots are out of range or out of order");
            }
            spans[i] = span;
        }
        return new CausalContext(spans);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CausalContext that && Arrays.equals(spans, that.spans);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(spans);
    }

    @Override
    public String toString() {
        return Arrays.stream(spans)
                .map(span -> "%x.%d:%d-%d".formatted(span.actor.process(), span.actor.epoch(), span.first, span.last))
                .collect(Collectors.joining(" ", "{", "}"));
    }
}
