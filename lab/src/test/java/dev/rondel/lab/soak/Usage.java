package dev.rondel.lab.soak;

import dev.rondel.lab.process.NodeProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** One node's resources over time. */
final class Usage {
    final NodeProcess node;
    private final Report report;
    private final Map<Resource, List<Long>> samples = new EnumMap<>(Resource.class);

    Usage(NodeProcess node, Report report) {
        this.node = node;
        this.report = report;
    }

    void sample() throws IOException {
        StringJoiner line = new StringJoiner(", ", node.directory().getFileName() + ": ", "");
        for (Resource resource : Resource.values()) {
            long level = resource.measure(node);
            samples.computeIfAbsent(resource, _ -> new ArrayList<>()).add(level);
            line.add(level + " " + resource.unit);
        }
        report.note(line.toString());
    }

    /** Of a node that was restarted only the disk is judged. The rest shows its age: a new one has more threads. */
    void judge(boolean wasSpared) {
        samples.forEach((resource, series) -> {
            if (!wasSpared && resource != Resource.DISK) return;
            String name = node.directory().getFileName() + ", " + resource.unit;
            if (series.size() < Trend.LEAST_SAMPLES) {
                report.note(name + ": too few samples to judge");
                return;
            }
            Trend trend = Trend.of(series);
            if (trend.levelsOff(resource.slack)) report.note(name + " level off: " + trend);
            else report.fail(name + " keep rising: " + trend);
        });
    }
}
