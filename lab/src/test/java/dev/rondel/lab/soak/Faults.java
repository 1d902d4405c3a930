package dev.rondel.lab.soak;

import static java.util.stream.Collectors.joining;

import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.Network;
import dev.rondel.lab.process.NodeProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** Causes the faults that a seed picks, and ends each before it returns. */
final class Faults {
    /** A peer is given up after about five seconds of silence, so some faults end before that and some after. */
    private static final Duration LONGEST_FAULT = Duration.ofSeconds(15);

    private static final Duration LONGEST_CALM = Duration.ofSeconds(10);

    interface Action {
        void run() throws IOException;
    }

    private final List<NodeProcess> nodes;
    private final Network network;
    private final Random random;
    private final Report report;
    private int count;

    Faults(List<NodeProcess> nodes, Network network, long seed, Report report) {
        this.nodes = nodes;
        this.network = network;
        this.random = new Random(seed);
        this.report = report;
    }

    int count() {
        return count;
    }

    /** One fault, or two at once. It never kills the spared node. */
    void strike(NodeProcess spared) throws IOException {
        List<NodeProcess> mortal = nodes.stream().filter(node -> node != spared).toList();
        switch (random.nextInt(10)) {
            case 0, 1, 2 -> kill(some(mortal), this::hold);
            case 3, 4 -> pause(some(nodes), this::hold);
            case 5, 6, 7 -> partition(this::hold);
            case 8 -> partition(() -> kill(some(mortal), this::hold));
            default -> partition(() -> pause(some(nodes), this::hold));
        }
        rest(LONGEST_CALM);
    }

    void killAll() throws IOException {
        kill(nodes, this::hold);
    }

    private void kill(List<NodeProcess> victims, Action meanwhile) throws IOException {
        begin("kill -9 of " + share(victims), names(victims));
        Cluster.kill(victims);
        meanwhile.run();
        Cluster.start(victims);
        report.note("  restarted");
    }

    private void pause(List<NodeProcess> victims, Action meanwhile) throws IOException {
        begin("SIGSTOP of " + share(victims), names(victims));
        for (NodeProcess node : victims) node.pause();
        meanwhile.run();
        for (NodeProcess node : victims) node.resume();
        report.note("  resumed");
    }

    private void partition(Action meanwhile) throws IOException {
        List<NodeProcess> order = shuffled(nodes);
        int split = random.nextInt(1, order.size());
        List<NodeProcess> left = order.subList(0, split);
        List<NodeProcess> right = order.subList(split, order.size());
        int shape = random.nextInt(3);
        if (shape == 0) {
            begin("one-way partition", names(left) + " cannot reach " + names(right));
            network.drop(left, right);
        } else if (shape == 1 && right.size() > 1) {
            List<NodeProcess> far = right.subList(1, right.size());
            begin("partition with a node on both sides", names(left) + " | " + names(far));
            network.cut(left, far);
        } else {
            begin("partition", names(left) + " | " + names(right));
            network.cut(left, right);
        }
        meanwhile.run();
        long dropped = network.mend();
        report.count("packets dropped", dropped);
        report.note("  mended, after %d dropped packets".formatted(dropped));
    }

    private void begin(String kind, String detail) {
        report.count("faults: " + kind, 1);
        report.note("fault %d, %s: %s".formatted(++count, kind, detail));
    }

    private void hold() {
        rest(LONGEST_FAULT);
    }

    private void rest(Duration longest) {
        LockSupport.parkNanos(random.nextLong(Duration.ofSeconds(1).toNanos(), longest.toNanos()));
    }

    /** One node as often as several. */
    private List<NodeProcess> some(List<NodeProcess> candidates) {
        return shuffled(candidates).subList(0, random.nextBoolean() ? 1 : random.nextInt(2, nodes.size()));
    }

    private List<NodeProcess> shuffled(List<NodeProcess> candidates) {
        List<NodeProcess> order = new ArrayList<>(candidates);
        Collections.shuffle(order, random);
        return order;
    }

    private String share(List<NodeProcess> victims) {
        if (victims.size() == nodes.size()) return "all nodes";
        return victims.size() == 1 ? "one node" : "several nodes";
    }

    private static String names(List<NodeProcess> group) {
        return group.stream()
                .map(node -> node.directory().getFileName().toString())
                .sorted()
                .collect(joining(","));
    }
}
