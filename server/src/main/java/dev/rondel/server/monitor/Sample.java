package dev.rondel.server.monitor;

import java.util.List;

/**
 * One reading for Prometheus.
 *
 * @param name without {@code rondel_}. It is a counter if it ends in {@code _total}, and a gauge otherwise.
 * @param labels names and values in turn
 */
record Sample(String name, List<String> labels, double value) {
    static final String TOTAL = "_total";

    static Sample of(String name, double value, String... labels) {
        return new Sample(name, List.of(labels), value);
    }

    static Sample of(String name, boolean value, String... labels) {
        return of(name, value ? 1 : 0, labels);
    }
}
