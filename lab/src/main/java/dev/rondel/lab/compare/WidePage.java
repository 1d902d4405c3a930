package dev.rondel.lab.compare;

import static dev.rondel.lab.compare.PageText.number;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** Gathers the figures of {@code lab/compare-wide}, and writes them to a page. */
final class WidePage {
    /** What a case measured, and the base in the turns between. */
    record Pair(Figures measured, Figures base) {}

    private final Path page;
    private final String method;
    private final Map<Job, Map<Variation, Pair>> figures = new EnumMap<>(Job.class);
    private final List<String> problems = new ArrayList<>();

    WidePage(Path page, String method) {
        this.page = page;
        this.method = method;
    }

    void add(Variation variation, Job job, Pair measured) {
        figures.computeIfAbsent(job, _ -> new EnumMap<>(Variation.class)).put(variation, measured);
    }

    void addProblem(Variation variation, String problem) {
        problems.add("- %s: `%s`\n"
                .formatted(variation.title, problem.lines().findFirst().orElse("")));
    }

    boolean hasProblems() {
        return !problems.isEmpty();
    }

    /** Gives the text that it wrote. */
    String write() throws IOException {
        List<String> parts = new ArrayList<>(
                List.of(
                        method
                                + "\nIn brackets is each figure's ratio to that of a second cluster, which ran the base in alternating turns with it.\n"));
        figures.forEach((job, cases) -> parts.add("### %s, case by case\n\n%s".formatted(job.title, table(cases))));
        parts.add(hasProblems() ? String.join("", problems) : PageText.NO_PROBLEMS);
        String text = String.join("\n", parts);
        PageText.replaceSection(page, "wide", text);
        return text;
    }

    private static String table(Map<Variation, Pair> cases) {
        List<List<String>> rows = new ArrayList<>();
        cases.forEach((variation, pair) -> {
            Figures measured = pair.measured;
            rows.add(List.of(
                    variation.title,
                    cell(pair, Figures::perSecond),
                    cell(pair, Figures::cpuMicros),
                    number(measured.p50Millis()),
                    cell(pair, Figures::p99Millis),
                    number(measured.privateMegabytes()),
                    PageText.percent(measured.compilerShare()),
                    number(measured.seconds())));
        });
        return PageText.table(
                List.of(
                        "Case",
                        "Operations/s",
                        "Server CPU, µs",
                        "Median, ms",
                        "p99, ms",
                        "Memory, MB",
                        "JIT",
                        "Seconds"),
                rows);
    }

    private static String cell(Pair pair, ToDoubleFunction<Figures> figure) {
        double value = figure.applyAsDouble(pair.measured);
        return "%s (%s)".formatted(number(value), number(value / figure.applyAsDouble(pair.base)));
    }
}
