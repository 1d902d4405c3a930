package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is stored at one path. A field exists while it has a live dot or a child.
 *
 * @param entries in order of their dots
 */
record Row(List<Entry> entries, Tally below) {
    static final Row ABSENT = new Row(List.of(), Tally.ZERO);

    private static final int USUAL_FRAMING_BYTES = 24;

    boolean exists() {
        return !entries.isEmpty() || below.children() > 0;
    }

    /** What this row and its descendants add to the tally of its parent. */
    Tally total(Bytes path) {
        return Tally.of(path, entries).plus(below).withChildren(exists() ? 1 : 0);
    }

    CausalContext dots(Predicate<Entry> wanted) {
        CausalContext dots = CausalContext.EMPTY;
        for (Entry entry : entries) if (wanted.test(entry)) dots = dots.with(entry.dot());
        return dots;
    }

    List<Entry> entriesOutside(CausalContext drops) {
        List<Entry> kept = new ArrayList<>(entries.size() + 1);
        for (Entry entry : entries) if (!drops.contains(entry.dot())) kept.add(entry);
        return kept;
    }

    Bytes encode() {
        int size = USUAL_FRAMING_BYTES;
        for (Entry entry : entries) size += entry.payload().length() + USUAL_FRAMING_BYTES;
        Encoder out = new Encoder(size).list(entries, (entry, o) -> {
            entry.dot().encode(o);
            o.bytes(entry.payload());
        });
        below.encode(out);
        return out.toBytes();
    }

    static Row decode(@Nullable Bytes encoded) {
        if (encoded == null) return ABSENT;
        Decoder in = new Decoder(encoded);
        return new Row(in.list(i -> new Entry(Dot.decode(i), i.bytes())), Tally.decode(in));
    }
}
