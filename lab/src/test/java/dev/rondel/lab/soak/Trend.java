package dev.rondel.lab.soak;

import java.util.List;

/**
 * The medians of the thirds of a series. The first third is warm-up, and medians pass over the saw teeth of compaction.
 */
record Trend(long first, long middle, long last) {
    static final int LEAST_SAMPLES = 9;

    private static final int TOLERATED_PERCENT = 10;

    static Trend of(List<Long> samples) {
        int size = samples.size();
        return new Trend(
                median(samples.subList(0, size / 3)),
                median(samples.subList(size / 3, size * 2 / 3)),
                median(samples.subList(size * 2 / 3, size)));
    }

    boolean levelsOff(long slack) {
        return last - middle <= Math.max(slack, middle * TOLERATED_PERCENT / 100);
    }

    private static long median(List<Long> samples) {
        return samples.stream().sorted().toList().get(samples.size() / 2);
    }
}
