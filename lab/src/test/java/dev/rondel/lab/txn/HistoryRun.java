package dev.rondel.lab.txn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.lab.history.Anomaly;
import dev.rondel.lab.history.Database;
import dev.rondel.lab.history.History;
import dev.rondel.lab.history.Workload;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimDatabase;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.ring.Exit;
import dev.rondel.ring.sim.Simulation;
import dev.rondel.storage.MemoryStore;
import dev.rondel.txn.Transactions;
import dev.rondel.vnode.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One seed of the history checker's workload, on a simulated cluster under faults. */
public final class HistoryRun {
    private static final long PATIENCE_MILLIS = 1_500;
    private static final int CLIENTS = 6;
    private static final int PHASES = 3;
    private static final int FAULTS_PER_PHASE = 4;
    private static final List<Integer> SKEWS_MILLIS = List.of(50, 2_000, 25_000, 3_600_000);

    private final TxnCluster cluster;
    private final SimCluster sim;
    private final Simulation simulation;
    private final SplittableRandom random;
    private final Workload workload = new Workload();
    private final Database database;
    private boolean isOpen = true;

    HistoryRun(long seed, int size) {
        cluster = new TxnCluster(seed, size, "n_val", size == 5 && seed % 2 == 0 ? 5 : 3);
        sim = cluster.sim;
        simulation = sim.simulation();
        random = simulation.random();
        database = through(sim::members);
    }

    /** Runs seeds, given the first and how many, and stops with status 3 at the first anomaly. */
    public static void main(String[] arguments) {
        long first = Long.parseLong(arguments[0]);
        for (long seed = first; seed < first + Long.parseLong(arguments[1]); seed++) {
            History history = underFaults(seed);
            List<Anomaly> anomalies = history.check();
            System.out.printf("seed %d: %s%n", seed, history);
            if (anomalies.isEmpty()) continue;
            System.out.printf(
                    "seed %d has anomalies: %s%n%s%n",
                    seed, anomalies.stream().map(Anomaly::kind).distinct().toList(), anomalies.get(0));
            System.exit(3);
        }
    }

    static History underFaults(long seed) {
        HistoryRun run = new HistoryRun(seed, 3 + (int) (seed % 3));
        for (int i = 0; i < CLIENTS; i++) run.nextTurn();
        for (int i = 0; i < PHASES; i++) run.phase();
        int before = run.workload.history().commits();
        run.sim.await("commits go on", () -> run.workload.history().commits() > before + 5);
        return run.close();
    }

    /**
     * Crashes nodes after the first event of a transfer, then after the second event of another, and so on until ten in
     * a row end first, as their lengths vary. An event is a message, a sync or a timer. A rival starts at each crash.
     */
    History crashingAtEveryStep(List<Integer> victims) {
        Database coordinator = through(() -> List.of(sim.node(0)));
        for (int steps = 1, missesInARow = 0; missesInARow < 10; steps++) {
            boolean[] hasEnded = {false};
            workload.transfer(coordinator, random, () -> hasEnded[0] = true);
            int[] left = {steps};
            sim.await("the step to crash at", () -> left[0]-- == 0);
            missesInARow = hasEnded[0] ? missesInARow + 1 : 0;
            victims.forEach(victim -> sim.node(victim).crash());
            workload.transfer(database, random, () -> {});
            sim.runFor(random.nextBoolean() ? 100 : 1_400);
            sim.heal();
            sim.awaitAgreement();
            cluster.awaitNoLocks();
        }
        return close();
    }

    /** Sends each call to one of the nodes, and gives up on one that is paused or crashes. */
    private Database through(Supplier<List<SimNode>> nodes) {
        return new SimDatabase(TxnCluster.BUCKET, random, new SimDatabase.Caller() {
            @Override
            public <T> void call(BiConsumer<Transactions, Reply<T>> call, Consumer<T> onResult, Runnable onFailure) {
                boolean[] isOver = {false};
                Consumer<Runnable> once = answer -> {
                    if (!isOver[0]) answer.run();
                    isOver[0] = true;
                };
                List<SimNode> up = nodes.get().stream().filter(SimNode::isUp).toList();
                simulation.after(up.isEmpty() ? 100 : PATIENCE_MILLIS, () -> once.accept(onFailure));
                if (up.isEmpty()) return;
                cluster.call(simulation.pick(up), call)
                        .then(result -> once.accept(() -> onResult.accept(result)), failure -> once.accept(onFailure));
            }
        });
    }

    private void nextTurn() {
        if (isOpen) workload.step(database, random, () -> simulation.after(random.nextLong(1, 40), this::nextTurn));
    }

    /** Only one node at a time loses data, or the ring changes, as no majority survives two losses. */
    private void phase() {
        SimNode victim = simulation.pick(sim.members());
        switch (random.nextInt(9)) {
            case 0 -> sim.join();
            case 1 -> {
                if (sim.members().size() > 3) sim.leave(victim);
            }
            case 2 -> victim.wipe();
            case 3 -> victim.wipeData();
            case 4 -> startFromOldCopy(victim);
            case 5 -> joinWithout(victim);
            case 6 -> replaceByForce(victim);
            default -> sim.network().setFaults(0, 0.05, 15);
        }
        for (int i = 0; i < FAULTS_PER_PHASE; i++) {
            if (random.nextInt(3) == 0 || sim.members().isEmpty()) sim.heal();
            strike(simulation.pick(sim.members()), simulation.pick(sim.members()));
            sim.runFor(random.nextLong(100, 1_300));
        }
        sim.heal();
        sim.nodes().forEach(node -> node.skewClock(random.nextLong(-500, 500)));
        cluster.awaitWhole();
    }

    /** Only a peer can tell that a copy is old, so no other fault comes until they have met. */
    private void startFromOldCopy(SimNode node) {
        MemoryStore copy = node.disk().backup();
        sim.runFor(random.nextLong(100, 2_000));
        node.restore(copy);
        sim.awaitLinks();
    }

    private void joinWithout(SimNode absent) {
        absent.crash();
        sim.awaitLinks();
        sim.change((members, reply) -> members.markDown(absent.id(), reply));
        sim.join();
    }

    private void replaceByForce(SimNode dead) {
        dead.crash();
        sim.awaitLinks();
        sim.change((members, reply) -> members.leave(new Exit(dead.id(), null, true), reply));
        sim.join();
    }

    private void strike(SimNode node, SimNode other) {
        switch (random.nextInt(11)) {
            case 0 -> sim.isolate(node);
            case 1 -> sim.network().partition(List.of(node.id()), List.of(other.id()));
            case 2 -> sim.mute(node, other);
            case 3 -> node.crash();
            case 4 -> sim.members().forEach(SimNode::restart);
            case 5 -> node.pause();
            case 6 -> sim.network().setFaults(0.03, 0.05, 20);
            case 7 -> node.disk().setMaxSyncMillis(50);
            case 8 -> node.restart();
            default -> node.skewClock(random.nextLong(-1, 2) * simulation.pick(SKEWS_MILLIS));
        }
    }

    private History close() {
        isOpen = false;
        sim.runFor(3_200);
        for (BiConsumer<Database, Consumer<Boolean>> call : workload.closingCalls()) {
            List<Boolean> answers = new ArrayList<>();
            for (int tries = 1; !answers.contains(true); tries++) {
                assertThat(tries).as("tries of a call on the healed cluster").isLessThan(10);
                int expected = tries;
                call.accept(database, answers::add);
                sim.await("a closing call is answered", () -> answers.size() == expected);
            }
        }
        return workload.history();
    }
}
