package dev.rondel.crdt;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An immutable set of dots: a version vector that may have gaps. */
public final class CausalContext {
    public static final CausalContext EMPTY = new CausalContext(List.of());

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
    private final List<Span> spans;

    private CausalContext(List<Span> spans) {
        this.spans = spans;
    }

    public static CausalContext of(Dot dot) {
        return new CausalContext(List.of(new Span(dot.actor(), dot.counter(), dot.counter())));
    }

    public boolean isEmpty() {
        return spans.isEmpty();
    }

    /** Capped far above any real count, which a forged context could otherwise wrap around. */
    public long dotCount() {
        long count = 0;
        for (Span span : spans) count = Math.min(count + span.last - span.first + 1, Dot.MAX_COUNTER);
        return count;
    }

    /** About how long its encoding is. */
    long encodedBytes() {
        return (long) spans.size() * BYTES_PER_SPAN;
    }

    public boolean contains(Dot dot) {
        int at = firstNotBefore(dot.actor(), dot.counter());
        return at < spans.size() && spans.get(at).actor.equals(dot.actor()) && spans.get(at).first <= dot.counter();
    }

    public boolean covers(CausalContext other) {
        return other.minus(this).isEmpty();
    }

    /** Whether the actor has no next dot. Only a forged vclock can bring that about. */
    public boolean exhausts(Actor actor) {
        return next(actor).counter() > Dot.MAX_COUNTER;
    }

    /** The dot after the highest that this holds for the actor. */
    public Dot next(Actor actor) {
        int at = firstNotBefore(actor, Long.MAX_VALUE) - 1;
        return new Dot(actor, at >= 0 && spans.get(at).actor.equals(actor) ? spans.get(at).last + 1 : 1);
    }

    public CausalContext with(Dot dot) {
        return union(of(dot));
    }

    public CausalContext union(CausalContext other) {
        if (other.isEmpty()) return this;
        if (isEmpty()) return other;
        List<Span> joined = new ArrayList<>(spans.size() + other.spans.size());
        int ours = 0;
        int theirs = 0;
        while (ours < spans.size() || theirs < other.spans.size()) {
            boolean oursFirst = theirs == other.spans.size()
                    || (ours < spans.size() && spans.get(ours).startsBefore(other.spans.get(theirs)));
            append(joined, oursFirst ? spans.get(ours++) : other.spans.get(theirs++));
        }
        return new CausalContext(joined);
    }

    public CausalContext minus(CausalContext other) {
        if (isEmpty()) return this;
        List<Span> left = new ArrayList<>(0);
        for (Span span : spans) {
            long from = span.first;
            for (int at = other.firstNotBefore(span.actor, from); at < other.spans.size(); at++) {
                Span cut = other.spans.get(at);
                if (span.endsBefore(cut.actor, cut.first)) break;
                if (cut.first > from) left.add(new Span(span.actor, from, cut.first - 1));
                from = cut.last + 1;
            }
            if (from <= span.last) left.add(new Span(span.actor, from, span.last));
        }
        return new CausalContext(left);
    }

    /** The dots whose actors pass the test. */
    public CausalContext only(Predicate<Actor> wanted) {
        return new CausalContext(
                spans.stream().filter(span -> wanted.test(span.actor)).toList());
    }

    /** The least plain version vector that covers this: one entry for each actor, however many gaps there are. */
    public CausalContext withoutGaps() {
        List<Span> filled = new ArrayList<>();
        for (Span span : spans) append(filled, new Span(span.actor, 1, span.last));
        return new CausalContext(filled);
    }

    private int firstNotBefore(Actor actor, long counter) {
        int low = 0;
        int high = spans.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (spans.get(middle).endsBefore(actor, counter)) low = middle + 1;
            else high = middle;
        }
        return low;
    }

    private static void append(List<Span> sorted, Span span) {
        int end = sorted.size() - 1;
        if (end < 0 || sorted.get(end).endsBefore(span.actor, span.first - 1)) sorted.add(span);
        else if (sorted.get(end).last < span.last)
            sorted.set(end, new Span(span.actor, sorted.get(end).first, span.last));
    }

    public void encode(Encoder out) {
        out.varint(spans.size());
        for (Span span : spans) {
            span.actor.encode(out);
            out.varint(span.first).varint(span.last);
        }
    }

    public static CausalContext decode(Decoder in) {
        int count = in.count();
        if (count == 0) return EMPTY;
        List<Span> spans = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            Span span = new Span(Actor.decode(in), in.varint(), in.varint());
            boolean inRange = span.first >= 1 && span.first <= span.last && span.last <= Dot.MAX_COUNTER;
            if (!inRange || (i > 0 && !spans.get(i - 1).endsBefore(span.actor, span.first - 1))) {
                throw new MalformedException("a context's dots are out of range or out of order");
            }
            spans.add(span);
        }
        return new CausalContext(spans);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CausalContext that && spans.equals(that.spans);
    }

    @Override
    public int hashCode() {
        return spans.hashCode();
    }

    @Override
    public String toString() {
        return spans.stream()
                .map(span -> "%x.%d:%d-%d".formatted(span.actor.process(), span.actor.epoch(), span.first, span.last))
                .collect(Collectors.joining(" ", "{", "}"));
    }
}
