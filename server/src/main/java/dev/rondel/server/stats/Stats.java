package dev.rondel.server.stats;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.Kind;
import dev.rondel.ring.Loop;
import dev.rondel.vnode.Counts;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

/**
 * What a node has served, under Riak's names. A request only adds to totals: the figures for the last minute come from
 * sampling those once a second.
 */
public final class Stats {
    static final int WINDOW_SECONDS = 60;

    public enum Access {
        GET,
        PUT
    }

    /** A total, with what it was at each second of the last minute. */
    private static final class Tally {
        final String name;
        final LongSupplier total;
        final long[] history = new long[WINDOW_SECONDS];

        Tally(String name, LongSupplier total) {
            this.name = name;
            this.total = total;
        }
    }

    private final List<Tally> tallies = new ArrayList<>();
    private final Map<Kind, LongAdder> gets = countersByKind("node_gets");
    private final Map<Kind, LongAdder> puts = countersByKind("node_puts");
    private final LongAdder pbConnects = counter("pbc_connects");
    private final LongAdder shed = counter("requests_shed");
    private final LongAdder stalls = counter("stalled_connections_closed");
    private final LongAdder failed = counter("requests_failed");
    private final Distribution getMicros = new Distribution("node_get_fsm_time");
    private final Distribution putMicros = new Distribution("node_put_fsm_time");
    private final Distribution objectBytes = new Distribution("node_get_fsm_objsize");
    private final Distribution siblings = new Distribution("node_get_fsm_siblings");
    private final List<Distribution> distributions = List.of(getMicros, putMicros, objectBytes, siblings);
    private long pbActive;
    private int second;

    public Stats(Loop loop, Counts counts) {
        for (Counts.Event event : Counts.Event.values()) {
            tallies.add(new Tally(event.name().toLowerCase(Locale.ROOT), () -> counts.total(event)));
        }
        loop.every(1000, this::sample);
    }

    public void served(Access access, Kind kind, long micros) {
        requireNonNull((access == Access.GET ? gets : puts).get(kind)).increment();
        (access == Access.GET ? getMicros : putMicros).record(micros);
    }

    public void objectRead(long bytes, int siblingCount) {
        objectBytes.record(bytes);
        siblings.record(siblingCount);
    }

    public void requestShed() {
        shed.increment();
    }

    public void stallClosed() {
        stalls.increment();
    }

    /** For a request that was sound, but that the cluster could not serve. */
    public void requestFailed() {
        failed.increment();
    }

    public void pbConnected() {
        pbConnects.increment();
        pbActive++;
    }

    public void pbDisconnected() {
        pbActive--;
    }

    /** A new map of Longs. */
    public SortedMap<String, Object> snapshot() {
        SortedMap<String, Object> stats = new TreeMap<>();
        for (Tally tally : tallies) {
            long total = tally.total.getAsLong();
            stats.put(tally.name, total - tally.history[second]);
            stats.put(tally.name + "_total", total);
        }
        for (Distribution distribution : distributions) distribution.report(stats);
        stats.put("pbc_active", pbActive);
        return stats;
    }

    private void sample() {
        for (Tally tally : tallies) tally.history[second] = tally.total.getAsLong();
        second = (second + 1) % WINDOW_SECONDS;
        if (second % Distribution.SLICE_SECONDS == 0) distributions.forEach(Distribution::dropOldestSlice);
    }

    private Map<Kind, LongAdder> countersByKind(String name) {
        Map<Kind, LongAdder> counters = new EnumMap<>(Kind.class);
        counters.put(Kind.OBJECT, counter(name));
        for (Kind kind : List.of(Kind.COUNTER, Kind.SET, Kind.GSET, Kind.HLL, Kind.MAP)) {
            counters.put(kind, counter(name + "_" + kind.name().toLowerCase(Locale.ROOT)));
        }
        return counters;
    }

    private LongAdder counter(String name) {
        LongAdder counter = new LongAdder();
        tallies.add(new Tally(name, counter::sum));
        return counter;
    }
}
