package dev.rondel.lab.sim;

import dev.rondel.vnode.Counts;
import java.io.PrintStream;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** How often each thing has happened, over many seeds. */
final class Tally {
    enum Topic {
        SEEDS,
        FEATURES,
        FAULTS,
        EVENTS
    }

    /** Taken from the nodes at the end of a run, so they leave out what came before a restart. */
    static final List<Counts.Event> EVENTS = List.of(
            Counts.Event.HINTS_DELIVERED,
            Counts.Event.READ_REPAIRS,
            Counts.Event.ANTI_ENTROPY_REPAIRS,
            Counts.Event.STATE_MERGES,
            Counts.Event.DAMAGED_VALUES,
            Counts.Event.TOMBSTONES_REAPED);

    private final Map<Topic, SortedMap<String, Long>> counts = new EnumMap<>(Topic.class);

    void add(Topic topic, String name, long times) {
        of(topic).merge(name, times, Long::sum);
    }

    SortedMap<String, Long> of(Topic topic) {
        return counts.computeIfAbsent(topic, _ -> new TreeMap<>());
    }

    void print(PrintStream out) {
        counts.forEach((topic, names) -> {
            out.println(topic);
            names.forEach((name, times) -> out.printf(Locale.ROOT, "%,12d  %s%n", times, name));
        });
    }
}
