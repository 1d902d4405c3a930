package dev.rondel.tools;

import dev.rondel.config.DataType;
import dev.rondel.pb.AdminResp;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes one cluster of running nodes, with the commands an operator would use. Each step looks before it acts, so a
 * run that was cut short at any point is finished by the next.
 */
final class DevFormation {
    /** The bucket types, with the properties of each. */
    static final Map<String, String> TYPES = types();

    private static final Duration STEP_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration ANSWER_TIMEOUT = Duration.ofSeconds(30);
    private static final long POLL_MILLIS = 50;

    private interface Step {
        boolean isDone() throws IOException;
    }

    private final List<DevNode> nodes;
    private final DevNode first;
    private final Supervisor supervisor;
    private String lastAnswer = "";

    DevFormation(List<DevNode> nodes, Supervisor supervisor) {
        this.nodes = nodes;
        this.first = nodes.getFirst();
        this.supervisor = supervisor;
    }

    /** Returns when every node serves every type and no partition is still to move. */
    void form() throws IOException, InterruptedException {
        for (DevNode node : nodes) await(node.id() + " to serve", () -> succeeds(node, "wait-for-service"));
        for (String type : TYPES.keySet())
            await("the bucket type " + type, () -> isActive(first, type) || create(type));
        for (DevNode node : nodes) await(node.id() + " to join", () -> isKnown(node) || join(node));
        await("the plan to be committed", () -> !hasJoiners() || commit());
        for (DevNode node : nodes) {
            for (String type : TYPES.keySet()) await(node.id() + " to learn " + type, () -> isActive(node, type));
            await("the ring to settle", () -> isSettled(node));
        }
    }

    private boolean isActive(DevNode node, String type) throws IOException {
        return lines(node, "bucket-type", "list").contains(type + " (active)");
    }

    private boolean create(String type) throws IOException {
        return succeeds(first, "bucket-type", "create", type, "{\"props\":{" + TYPES.get(type) + "}}")
                && succeeds(first, "bucket-type", "activate", type);
    }

    private boolean isKnown(DevNode node) throws IOException {
        return lines(first, "member-status").stream().anyMatch(line -> line.endsWith("'" + node.id() + "'"));
    }

    private boolean join(DevNode node) throws IOException {
        return succeeds(node, "cluster", "join", first.id().toString()) && isKnown(node);
    }

    private boolean hasJoiners() throws IOException {
        return lines(first, "member-status").stream().anyMatch(line -> line.startsWith("joining"));
    }

    private boolean commit() throws IOException {
        return succeeds(first, "cluster", "plan") && succeeds(first, "cluster", "commit");
    }

    private boolean isSettled(DevNode node) throws IOException {
        List<String> status = lines(node, "ring-status");
        return status.contains("Ring Ready: true") && status.contains("No pending changes.");
    }

    private boolean succeeds(DevNode node, String... words) throws IOException {
        return ask(node, words).getOk();
    }

    private List<String> lines(DevNode node, String... words) throws IOException {
        return ask(node, words).getText().lines().toList();
    }

    private AdminResp ask(DevNode node, String... words) throws IOException {
        AdminResp answer = node.ask(ANSWER_TIMEOUT, words);
        lastAnswer = answer.getText();
        return answer;
    }

    private void await(String goal, Step step) throws IOException, InterruptedException {
        long started = System.nanoTime();
        while (System.nanoTime() - started < STEP_TIMEOUT.toNanos()) {
            supervisor.requireAllAlive();
            try {
                if (step.isDone()) return;
            } catch (IOException notYetListening) {
                lastAnswer = notYetListening.toString();
            }
            Thread.sleep(POLL_MILLIS);
        }
        throw CommandFailure.failed("gave up waiting for %s. The last answer was:%n%s".formatted(goal, lastAnswer));
    }

    private static Map<String, String> types() {
        Map<String, String> types = new LinkedHashMap<>();
        types.put("plain", "");
        for (DataType type : DataType.values()) types.put(type.word() + "s", "\"datatype\":\"" + type.word() + '"');
        types.put("txn", "\"transactional\":true");
        return Collections.unmodifiableMap(types);
    }
}
