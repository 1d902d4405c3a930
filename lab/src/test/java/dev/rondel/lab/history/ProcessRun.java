package dev.rondel.lab.history;

import dev.rondel.lab.process.Checkout;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.Network;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** The checker's workload on real processes, under one fault after another. {@code lab/check-txn processes} runs it. */
public final class ProcessRun {
    private static final int CLIENTS = 8;
    private static final int COMMITS_PER_STAGE = 50;
    /** Long enough for the links to be given up. */
    private static final Duration OUTAGE = Duration.ofSeconds(6);
    /** Long enough for a jump to be taken, and for the members to compare clocks. */
    private static final Duration CLOCK_STAGE = Duration.ofSeconds(3);

    private final Cluster cluster;
    private final Network network;
    private final Clocks clocks;
    private final Workload workload = new Workload();
    private final long startedAt = System.nanoTime();
    private final NodeProcess a;
    private final NodeProcess b;
    private final NodeProcess c;
    private final NodeProcess d;
    private volatile boolean isOpen = true;

    private ProcessRun(Cluster cluster, String libfaketime) throws IOException {
        this.cluster = cluster;
        network = new Network(cluster);
        clocks = new Clocks(cluster, libfaketime);
        a = cluster.node(1);
        b = cluster.node(2);
        c = cluster.node(3);
        d = cluster.node(4);
    }

    /** Takes the path of libfaketime. */
    public static void main(String[] arguments) throws IOException {
        try (Cluster cluster = Cluster.unformed("check-txn", 4)) {
            History history = new ProcessRun(cluster, arguments[0]).run();
            List<Anomaly> anomalies = history.check();
            System.out.printf("%s; %d anomalies%n", history, anomalies.size());
            if (!anomalies.isEmpty()) throw new AssertionError(anomalies.get(0));
        }
    }

    private History run() throws IOException {
        Cluster.form(List.of(a, b, c));
        a.createType(PbDatabase.TYPE.toStringUtf8(), "\"transactional\":true");
        CompletableFuture<?>[] clients = Stream.generate(
                        () -> CompletableFuture.runAsync(this::work, task -> new Thread(task).start()))
                .limit(CLIENTS)
                .toArray(CompletableFuture<?>[]::new);
        try {
            stage("no fault", Duration.ZERO);
            killNodes();
            cutLinks();
            skewClocks();
            changeMembers();
        } finally {
            isOpen = false;
        }
        CompletableFuture.allOf(clients).join();
        try (PbDatabase database = new PbDatabase(List.of(a, b, d))) {
            PbDatabase.finish(workload, database);
        }
        return workload.history();
    }

    private void killNodes() throws IOException {
        for (NodeProcess victim : List.of(a, b)) {
            Duration locked = LockProbe.kill(victim, c);
            stage("kill -9; its keys were free after %d ms".formatted(locked.toMillis()), Duration.ZERO);
            victim.start();
        }
        c.pause();
        stage("SIGSTOP", OUTAGE);
        c.resume();
        cluster.killAll();
        Cluster.start(List.of(a, b, c));
        stage("kill -9 of all", Duration.ZERO);
    }

    private void cutLinks() throws IOException {
        network.cut(List.of(a), List.of(b, c));
        stage("one node cut off", OUTAGE);
        network.mend();
        network.cut(List.of(b), List.of(c));
        stage("one link cut", OUTAGE);
        network.mend();
    }

    private void skewClocks() throws IOException {
        clocks.skew(a, 20);
        clocks.skew(b, -5);
        stage("clocks at +20 s and -5 s", CLOCK_STAGE);
        clocks.skew(a, -3_600);
        clocks.skew(c, 86_400);
        stage("clocks at -1 h, -5 s and +1 d", CLOCK_STAGE);
        clocks.skew(a, 2);
        clocks.skew(c, 0);
    }

    private void changeMembers() throws IOException {
        b.kill();
        Checkout.delete(b.directory().resolve("data"));
        Cluster.start(List.of(b, d));
        Cluster.awaitSettled(List.of(a, b, c));
        stage("a wiped node", Duration.ZERO);

        d.order("cluster", "join", a.name());
        a.commitPlan();
        network.cut(List.of(c), List.of(a, b, d));
        LockSupport.parkNanos(OUTAGE.toNanos());
        network.mend();
        Cluster.awaitSettled(cluster.nodes());
        stage("a join, with a node cut off", Duration.ZERO);

        a.order("cluster", "leave", c.name());
        a.commitPlan();
        Patience.await("the leaver to stop").until(() -> !c.isRunning());
        stage("a leave", Duration.ZERO);
    }

    /** Lets a fault last a while, and requires that commits go on. */
    private void stage(String name, Duration least) {
        int before = workload.history().commits();
        long end = System.nanoTime() + least.toNanos();
        Patience.await("commits under " + name)
                .until(() ->
                        System.nanoTime() - end >= 0 && workload.history().commits() >= before + COMMITS_PER_STAGE);
        System.out.printf(
                "%3d s %6d commits  %s%n",
                Duration.ofNanos(System.nanoTime() - startedAt).toSeconds(),
                workload.history().commits() - before,
                name);
    }

    private void work() {
        Random random = new Random();
        try (PbDatabase database = new PbDatabase(cluster.nodes())) {
            while (isOpen) {
                workload.step(database, random, () -> {});
                LockSupport.parkNanos(random.nextLong(Duration.ofMillis(20).toNanos()));
            }
        }
    }
}
