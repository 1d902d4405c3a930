package dev.rondel.server.stats;

import java.util.Arrays;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** The spread of one measure over the last minute, kept in slices so that old values can be dropped. */
final class Distribution {
    static final int SLICE_SECONDS = 10;
    private static final int SLICES = Stats.WINDOW_SECONDS / SLICE_SECONDS;
    private static final int SIGNIFICANT_DIGITS = 2;

    private final String name;
    private final Histogram[] slices = new Histogram[SLICES];
    private int current;

    Distribution(String name) {
        this.name = name;
        Arrays.setAll(slices, _ -> new Histogram(SIGNIFICANT_DIGITS));
    }

    void record(long value) {
        // A time is negative if the clock was set back.
        slices[current].recordValue(Math.max(0, value));
    }

    void dropOldestSlice() {
        current = (current + 1) % SLICES;
        slices[current].reset();
    }

    void report(Map<String, Object> stats) {
        Histogram all = new Histogram(SIGNIFICANT_DIGITS);
        for (Histogram slice : slices) all.add(slice);
        stats.put(name + "_mean", Math.round(all.getMean()));
        stats.put(name + "_median", all.getValueAtPercentile(50));
        stats.put(name + "_95", all.getValueAtPercentile(95));
        stats.put(name + "_99", all.getValueAtPercentile(99));
        stats.put(name + "_100", all.getMaxValue());
    }
}
