package dev.rondel.tools.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The result of {@code rondel bench}, for people and for programs. */
record Report(
        String workload,
        String type,
        String bucket,
        int nodes,
        Pace pace,
        Measurement run,
        Map<String, Long> figures,
        Verdict check) {
    /** A run in which nothing succeeded has nothing to lose, but shows nothing either. */
    boolean passed() {
        return check.passed() && run.succeeded() > 0;
    }

    String text() {
        List<String> lines = new ArrayList<>();
        lines.add(line(
                "workload", "%s in %s/%s; nodes: %d, in flight: %d", workload, type, bucket, nodes, pace.inFlight()));
        if (pace.isOpen()) lines.add(line("arrivals", "%,.0f/s; latency counts from arrival", pace.perSecond()));
        lines.add(line(
                "throughput", "%,.0f operations/s (%,d in %.1f s)", run.perSecond(), run.succeeded(), run.seconds()));
        lines.add(line(
                "latency ms",
                "%s",
                percentiles().entrySet().stream()
                        .map(entry -> String.format(Locale.ROOT, "%s %.2f", entry.getKey(), entry.getValue()))
                        .collect(Collectors.joining("   "))));
        figures.forEach((name, count) -> lines.add(line("", "%,d %s", count, name.replace('_', ' '))));
        lines.add(line("errors", "%,d", run.failed()));
        run.errors().forEach((kind, count) -> lines.add(line("", "%,d %s", count, kind)));
        lines.add(line(
                "check",
                "%s: %,d of %,d reads confirm what was acknowledged; %,d were retried",
                passed() ? "passed" : "FAILED",
                check.steps() - check.failed(),
                check.steps(),
                check.retried()));
        check.reasons().forEach(reason -> lines.add(line("", "%s", reason)));
        if (run.succeeded() == 0) lines.add(line("", "no operation succeeded"));
        return String.join(System.lineSeparator(), lines);
    }

    String json() {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("workload", workload)
                .put("type", type)
                .put("bucket", bucket)
                .put("nodes", nodes)
                .put("in_flight", pace.inFlight())
                .put("seconds", run.seconds())
                .put("operations", run.succeeded())
                .put("operations_per_second", run.perSecond());
        if (pace.isOpen()) json.put("rate", Math.round(pace.perSecond()));
        figures.forEach(json::put);
        percentiles().forEach(json.putObject("latency_ms")::put);
        run.errors().forEach(json.putObject("errors")::put);
        ObjectNode verdict = json.putObject("check")
                .put("passed", passed())
                .put("reads", check.steps())
                .put("retried", check.retried())
                .put("failed", check.failed());
        check.reasons().forEach(verdict.putArray("reasons")::add);
        return json.toString();
    }

    private Map<String, Double> percentiles() {
        Map<String, Double> millis = new LinkedHashMap<>();
        for (String percentile : List.of("50", "90", "99", "99.9")) {
            millis.put("p" + percentile, run.latencyMillis(Double.parseDouble(percentile)));
        }
        millis.put("max", run.latencyMillis(100));
        return millis;
    }

    @SuppressWarnings("AnnotateFormatMethod") // Not worth a dependency.
    private static String line(String label, String format, Object... arguments) {
        return "%-12s".formatted(label) + String.format(Locale.ROOT, format, arguments);
    }
}
