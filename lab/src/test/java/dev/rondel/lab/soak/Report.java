package dev.rondel.lab.soak;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Map;
import java.util.TreeMap;

/** Prints events as they happen, with the time that the nodes' logs show, and counts things. */
final class Report {
    private final long startedAt = System.nanoTime();
    private final Map<String, Long> counts = new TreeMap<>();
    private int failures;

    Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - startedAt);
    }

    void note(String event) {
        System.out.printf("%tT %s%n", LocalTime.now(ZoneId.systemDefault()), event);
    }

    synchronized void fail(String evidence) {
        failures++;
        note("FAILED: " + evidence);
    }

    synchronized int failures() {
        return failures;
    }

    synchronized void count(String what, long amount) {
        counts.merge(what, amount, Long::sum);
    }

    synchronized long countOf(String what) {
        return counts.getOrDefault(what, 0L);
    }

    synchronized void printCounts() {
        counts.forEach((what, count) -> System.out.printf("%,12d %s%n", count, what));
    }
}
