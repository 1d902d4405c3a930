package dev.rondel.crdt;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.rows.Overlay;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** One copy of a value, kept as a vnode keeps it: opened for each change, and saved only if that succeeds. */
final class Replica {
    enum Layout {
        IN_MEMORY,
        STORED
    }

    final Actor actor;
    final Kind kind;
    final List<Delta> history = new ArrayList<>();
    PlainRows rows = new PlainRows();
    Summary summary = Summary.EMPTY;
    long nowMicros = 1;
    long deltasRead;
    int hllPrecision = 14;
    private final Layout layout;

    Replica(int id, Kind kind, Layout layout) {
        actor = new Actor(id, 1);
        this.kind = kind;
        this.layout = layout;
    }

    Replica(int id, Kind kind) {
        this(id, kind, Layout.STORED);
    }

    CausalContext context() {
        return summary.context();
    }

    DotKernel open() {
        Overlay overlay = layout == Layout.STORED ? new Overlay(rows) : new Overlay();
        if (layout == Layout.IN_MEMORY) rows.map.forEach(overlay::putRow);
        return new DotKernel(summary, overlay, this::visit);
    }

    Delta update(Operation operation) {
        return update(operation, null);
    }

    Delta update(Operation operation, CausalContext context) {
        return update(new Update(kind, operation, context));
    }

    Delta update(Update update) {
        DotKernel value = open();
        Delta delta = Draft.apply(value, actor, update, nowMicros, hllPrecision);
        save(value);
        history.add(delta);
        return delta;
    }

    void receive(Delta... deltas) {
        for (Delta delta : deltas) {
            DotKernel value = open();
            if (value.apply(Delta.decode(delta.encode()))) history.add(delta);
            save(value);
        }
    }

    void merge(Replica other) {
        merge(other, 1);
    }

    /** Stages the join a page at a time, then switches to it. */
    void merge(Replica other, int pageBytes) {
        RowStream theirs = new RowStream(other.rows, other.summary);
        Merge merge = new Merge(new RowStream(rows, summary), other.context());
        PlainRows staged = new PlainRows();
        Summary stagedSummary = merge.startingSummary();
        while (!merge.isDone()) {
            if (merge.needsPage()) merge.offer(theirs.next(pageBytes), theirs.isDone());
            DotKernel joined = new DotKernel(stagedSummary, new Overlay(staged), History.NONE);
            merge.step(joined, pageBytes);
            joined.rows().writeTo(staged);
            stagedSummary = joined.summary();
        }
        rows = staged;
        summary = stagedSummary;
    }

    List<Element> read() {
        return readAll(new Traversal(rows, kind, Selection.ALL), Integer.MAX_VALUE);
    }

    static List<Element> readAll(Traversal traversal, int batchBytes) {
        List<Element> elements = new ArrayList<>();
        while (!traversal.isDone()) elements.addAll(traversal.next(batchBytes));
        return elements;
    }

    /** The value in short, such as {@code "tags >x >y visits=3"}, with a {@code >} for each level of nesting. */
    String text() {
        return read().stream().map(Replica::text).collect(Collectors.joining(" "));
    }

    private static String text(Element element) {
        String name = ">".repeat(element.depth()) + element.field().name();
        return switch (element.field().kind()) {
            case COUNTER, HLL -> name + "=" + element.number();
            case REGISTER -> name + "=" + element.payload();
            case FLAG -> name + "=" + element.isEnabled();
            default -> name;
        };
    }

    private void save(DotKernel value) {
        if (layout == Layout.IN_MEMORY) rows.map.clear();
        value.rows().writeTo(rows);
        Encoder out = new Encoder();
        value.summary().encode(out);
        summary = Summary.decode(new Decoder(out.toBytes()));
    }

    private boolean visit(CausalContext dots, Consumer<Delta> visitor) {
        List<Delta> found =
                history.stream().filter(delta -> dots.contains(delta.dot())).toList();
        deltasRead += found.size();
        found.forEach(visitor);
        return found.size() == dots.dotCount();
    }
}
