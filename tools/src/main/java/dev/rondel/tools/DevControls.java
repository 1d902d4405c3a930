package dev.rondel.tools;

import static dev.rondel.tools.CommandFailure.mistake;

import dev.rondel.ring.NodeId;
import dev.rondel.server.Partition;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** Stops, restarts and partitions the nodes of a {@code dev} cluster from outside it, through its directory. */
final class DevControls {
    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final long POLL_MILLIS = 50;
    private static final ObjectMapper JSON = new ObjectMapper();

    private interface Condition {
        boolean holds() throws IOException;
    }

    private final Path dir;
    private final List<DevNode> nodes;
    private final PrintWriter out;

    DevControls(Path dir, PrintWriter out) {
        this.dir = dir;
        this.nodes = DevLayout.existing(dir);
        this.out = out;
        if (nodes.isEmpty()) throw mistake(dir + " holds no cluster; run bin/rondel dev first, or name one with --dir");
    }

    void stop(int number) throws IOException, InterruptedException {
        DevNode node = node(number);
        out.printf(end(node) ? "%s has stopped.%n" : "%s was not running.%n", node.id());
    }

    /** It is {@code dev} that starts the node, so that the node ends with the rest. */
    void restart(int number) throws IOException, InterruptedException {
        DevNode node = node(number);
        if (!Supervisor.isRunningIn(dir)) {
            throw CommandFailure.failed("dev is not running in %s; run it again, and it resumes".formatted(dir));
        }
        // The request comes before the stop, as dev would end with its last node. A node started by hand stops first,
        // as dev takes it for dead and would start another at once.
        if (node.home().process().filter(DevControls::isStartedByHand).isPresent()) end(node);
        Path request = Files.writeString(node.home().restartRequest(), "");
        end(node);
        await("dev to start " + node.id(), () -> Files.notExists(request));
        await(
                "%s to serve; its logs are in %s"
                        .formatted(node.id(), node.home().logDirectory()),
                () -> ask(node, "wait-for-service").path("up").asBoolean());
        out.printf("%s serves again.%n", node.id());
    }

    /** Each side is a list of numbers such as {@code 2,3}. The nodes that none names make one more side. */
    void partition(List<String> texts) throws IOException, InterruptedException {
        List<DevNode> rest = new ArrayList<>(nodes);
        List<List<DevNode>> sides = new ArrayList<>();
        for (String text : texts) {
            if (!text.matches("\\d{1,9}(,\\d{1,9}){0,99}"))
                throw mistake("'%s' is not a side; write node numbers, as in: dev partition 1 2,3".formatted(text));
            List<DevNode> side = Stream.of(text.split(","))
                    .map(number -> node(Integer.parseInt(number)))
                    .toList();
            for (DevNode node : side) {
                if (!rest.remove(node)) throw mistake("node %d is named twice".formatted(nodes.indexOf(node) + 1));
            }
            sides.add(side);
        }
        if (!rest.isEmpty()) sides.add(rest);
        if (sides.size() < 2) throw mistake("a partition needs two sides, as in: dev partition 1 2,3");
        divide(sides);
        out.printf(
                "Partitioned: %s. Clients still reach every node.%n",
                sides.stream().map(DevControls::names).collect(Collectors.joining(" | ")));
    }

    void heal() throws IOException, InterruptedException {
        divide(List.of(nodes));
        out.println("Healed: no link is cut.");
    }

    /** Returns once each running node reaches the running nodes of its side, and no others. */
    private void divide(List<List<DevNode>> sides) throws IOException, InterruptedException {
        for (List<DevNode> side : sides) {
            List<NodeId> others = nodes.stream()
                    .filter(other -> !side.contains(other))
                    .map(DevNode::id)
                    .toList();
            for (DevNode node : side) Partition.write(node.home().path(), others);
        }
        for (List<DevNode> side : sides) {
            for (DevNode node : side) await(node.id() + " to reach just " + names(side), () -> reachesJust(node, side));
        }
    }

    private boolean reachesJust(DevNode node, List<DevNode> side) throws IOException {
        if (node.home().process().isEmpty()) return true;
        for (JsonNode member : ask(node, "member-status").path("members")) {
            for (DevNode other : nodes) {
                if (!other.id().toString().equals(member.path("node").asString())) continue;
                boolean shouldReach =
                        side.contains(other) && other.home().process().isPresent();
                if (member.path("reachable").asBoolean() != shouldReach) return false;
            }
        }
        return true;
    }

    private static boolean isStartedByHand(ProcessHandle node) {
        return !node.info().commandLine().orElse("").endsWith("--supervised");
    }

    /** False if the node was not running. */
    private static boolean end(DevNode node) throws IOException, InterruptedException {
        Optional<ProcessHandle> process = node.home().process();
        if (process.isEmpty()) return false;
        process.get().destroy();
        await(node.id() + " to stop", () -> !process.get().isAlive());
        return true;
    }

    private static JsonNode ask(DevNode node, String command) throws IOException {
        return JSON.readTree(node.ask(PATIENCE, command).getJson());
    }

    private static void await(String goal, Condition condition) throws InterruptedException {
        long started = System.nanoTime();
        String cause = "";
        while (System.nanoTime() - started < PATIENCE.toNanos()) {
            try {
                if (condition.holds()) return;
            } catch (IOException notYetListening) {
                cause = " (" + notYetListening.getMessage() + ")";
            }
            Thread.sleep(POLL_MILLIS);
        }
        throw CommandFailure.failed("gave up waiting for " + goal + cause);
    }

    private DevNode node(int number) {
        if (number >= 1 && number <= nodes.size()) return nodes.get(number - 1);
        throw mistake("there is no node %d; %s holds nodes 1 to %d".formatted(number, dir, nodes.size()));
    }

    private static String names(List<DevNode> side) {
        return side.stream().map(node -> node.id().name()).collect(Collectors.joining(", "));
    }
}
