package dev.rondel.lab.sim;

import dev.rondel.crdt.Element;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All the batches of one read of a data type. */
public record Fetched(
        @Nullable Bytes context,
        boolean found,
        long count,
        List<Element> elements,
        @Nullable Bytes continuation) {
    /** The names of the selected members or fields, in the order read. */
    public List<String> names() {
        return elements.stream()
                .filter(element -> element.depth() == 0)
                .map(element -> element.field().name().toUtf8())
                .toList();
    }

    /** The value of a counter; 0 if there is none. */
    public long number() {
        return elements.isEmpty() ? 0 : elements.getFirst().number().longValueExact();
    }

    /** Every element by its path, such as {@code outer/inner/member}, with its value as text; empty if it has none. */
    public SortedMap<String, String> byPath() {
        SortedMap<String, String> values = new TreeMap<>();
        List<String> path = new ArrayList<>();
        for (Element element : elements) {
            path.subList(element.depth(), path.size()).clear();
            path.add(element.field().name().toUtf8());
            values.put(
                    String.join("/", path),
                    switch (element.field().kind()) {
                        case COUNTER, HLL -> element.number().toString();
                        case FLAG -> String.valueOf(element.isEnabled());
                        case REGISTER -> element.payload().toUtf8();
                        default -> "";
                    });
        }
        return values;
    }
}
