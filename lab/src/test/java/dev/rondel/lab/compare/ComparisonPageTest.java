package dev.rondel.lab.compare;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.compare.Results.Result;
import dev.rondel.lab.compare.Results.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ComparisonPageTest {
    @TempDir
    Path directory;

    @Test
    void savedResultsReplaceTheMarkedSectionWithRatiosToTheFasterPeer() throws IOException {
        Path page = Files.writeString(directory.resolve("page.md"), "Before.\n");
        Results saved = new Results(directory);
        saved.save(Store.CASSANDRA, Job.INSERT, result(2_000, 300, 0.2));
        new ComparisonPage(saved, page).write();
        Files.writeString(page, Files.readString(page) + "After.\n");
        saved.save(Store.ETCD, Job.INSERT, result(4_000, 400, 0));
        saved.save(Store.RONDEL, Job.INSERT, result(20_000, 40, 0.01, "1 of 9 checks FAILED"));

        new ComparisonPage(new Results(directory), page).write();

        assertThat(Files.readString(page))
                .startsWith("Before.\n")
                .endsWith("<!-- compare:end -->\nAfter.\n")
                .containsOnlyOnce("### Throughput")
                .contains("| Insert | 20,000 | 2,000 | 4,000 | 5 |", "| Insert | 40 | 300 | 400 | 0.1 |")
                .containsOnlyOnce("not warm")
                .contains("1 of 9 checks FAILED")
                .doesNotContain(PageText.NO_PROBLEMS);
        assertThat(directory.resolve("plots/throughput.svg")).content().contains("20,000 Rondel");
    }

    private static Result result(double perSecond, double cpuMicros, double compilerShare, String... problems) {
        Figures figures = new Figures(1, 0, perSecond, 1, 2, cpuMicros, compilerShare, 100);
        return new Result(
                new Session("A run.", "A store", 9, compilerShare), figures, figures, figures, null, List.of(problems));
    }
}
