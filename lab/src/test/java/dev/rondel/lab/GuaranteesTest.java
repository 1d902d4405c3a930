package dev.rondel.lab;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.process.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Keeps the evidence for the promises from going stale. */
class GuaranteesTest {
    private static final Pattern NAMED_TEST = Pattern.compile("`(\\w+(?:Test|IT))\\.(\\w+)`");

    @Test
    void everyTestThatThePageNamesExists() throws IOException {
        List<Path> sources = testSources();
        List<MatchResult> named = NAMED_TEST
                .matcher(Files.readString(Checkout.resolve("docs/guarantees.md")))
                .results()
                .toList();
        assertThat(named).isNotEmpty();
        for (MatchResult test : named) {
            assertThat(sources.stream().filter(source -> source.endsWith(test.group(1) + ".java")))
                    .as(test.group())
                    .anySatisfy(source -> assertThat(source).content().contains("void " + test.group(2) + "("));
        }
    }

    /** The patches have no context, so the lines that a hunk replaces must be in one place only. */
    @Test
    void everyDeliberateBugStillApplies() throws IOException {
        List<Path> patches = list(Checkout.resolve("lab/breaks"));
        assertThat(patches).isNotEmpty();
        for (Path patch : patches) {
            List<String> parts = List.of(Files.readString(patch).split("(?m)^@@.*$", -1));
            Path source = Checkout.resolve(
                    parts.get(0).replaceAll("(?s).*\\+\\+\\+ ", "").strip());
            for (String hunk : parts.subList(1, parts.size())) {
                String replaced = hunk.lines()
                        .filter(line -> line.startsWith("-"))
                        .map(line -> line.substring(1))
                        .collect(joining("\n", "\n", "\n"));
                assertThat(source)
                        .content()
                        .withFailMessage(
                                "%s is stale: %s no longer has exactly one%s", patch.getFileName(), source, replaced)
                        .containsOnlyOnce(replaced);
            }
        }
    }

    private static List<Path> testSources() throws IOException {
        List<Path> sources = new ArrayList<>();
        for (Path module : list(Checkout.resolve("."))) {
            if (!Files.isDirectory(module.resolve("src/test"))) continue;
            try (Stream<Path> files = Files.walk(module.resolve("src/test"))) {
                files.forEach(sources::add);
            }
        }
        return sources;
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }
}
