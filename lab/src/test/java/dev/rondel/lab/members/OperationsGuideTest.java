package dev.rondel.lab.members;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.sim.SimCluster;
import dev.rondel.server.admin.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Follows each membership procedure of the operations guide on a simulated cluster of three that holds data. Commands
 * must print the lines shown after them, and the comments say what happens to the machines.
 */
class OperationsGuideTest {
    private static final Pattern COMMAND =
            Pattern.compile("\\$ bin/rondel admin(?: --node 10\\.0\\.0\\.(\\d):8087)? (.*)");
    private static final Pattern EVENT = Pattern.compile("# 10\\.0\\.0\\.(\\d) (.*)\\.");

    private final Operator operator = new Operator(1, 3);
    private final SimCluster sim = operator.sim;

    static Stream<String> procedures() throws IOException {
        String chapter = Files.readString(Path.of("../docs/operations.md"))
                .split("\n## Membership\n", -1)[1]
                .split("\n## ", -1)[0];
        return Pattern.compile("(?s)```console\n(.*?)```")
                .matcher(chapter)
                .results()
                .map(block -> block.group(1));
    }

    @ParameterizedTest
    @MethodSource("procedures")
    void aProcedureDoesWhatThePageShowsAndLosesNothing(String procedure) {
        operator.store(30, "");
        for (String step : procedure.split("(?m)^(?=[$#])", -1))
            follow(step.lines().map(OperationsGuideTest::withSimulatedNames).toList());
        operator.awaitPlacement();
    }

    private void follow(List<String> step) {
        Matcher event = EVENT.matcher(step.get(0));
        if (event.matches()) {
            happen(Integer.parseInt(event.group(1)) - 1, event.group(2));
            return;
        }
        if (step.get(0).equals("# The data moves.")) {
            operator.awaitPlacement();
            sim.awaitHandoff();
            sim.runFor(2000);
            return;
        }
        Matcher command = COMMAND.matcher(step.get(0));
        assertThat(command.matches()).as(step.get(0)).isTrue();
        Result result = operator.run(
                sim.node(command.group(1) == null ? 0 : Integer.parseInt(command.group(1)) - 1), command.group(2));
        List<String> shown = step.subList(1, step.size()).stream()
                .filter(line -> !line.equals("..."))
                .toList();
        if (shown.isEmpty()) assertThat(result.ok()).as(result.text()).isTrue();
        for (String line : shown) assertThat(result.text()).contains(line.replaceFirst("^\\.\\.\\. ", ""));
    }

    private void happen(int node, String what) {
        switch (what) {
            case "starts, with an empty data directory" -> {
                if (node < sim.nodes().size()) sim.node(node).wipe();
                else sim.add();
                sim.await("it serves", sim.node(node)::isReady);
            }
            case "dies" -> operator.kill(sim.node(node));
            case "starts again" -> sim.node(node).restart();
            case "stops by itself" -> {
                sim.await("it has left", sim.node(node).cluster()::hasLeft);
                operator.kill(sim.node(node));
            }
            default -> throw new AssertionError("unknown event: " + what);
        }
    }

    private static String withSimulatedNames(String line) {
        return Pattern.compile("rondel@10\\.0\\.0\\.(\\d)")
                .matcher(line)
                .replaceAll(name -> "n" + (Integer.parseInt(name.group(1)) - 1) + "@sim");
    }
}
