package dev.rondel.lab.sim;

import dev.rondel.crdt.Kind;
import dev.rondel.ring.Member;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One seed's run: a cluster, workloads and faults of its choosing, then healing and the final checks. */
final class Scenario {
    private static final int ROUNDS = 30;
    private static final int MAX_RESIZES = 2;

    final SimCluster sim;
    private final List<Workload> workloads = new ArrayList<>();
    private final List<Fault> faults = new ArrayList<>();
    private final List<Pending<?>> requests = new ArrayList<>();
    private final List<String> trace = new ArrayList<>();
    private final int size;
    private final double wholeRemovalRate;
    /** Whether quorums are of primaries only. A run that destroys a disk needs that to lose nothing. */
    private final boolean isStrict;

    private int resizes;

    Scenario(long seed) {
        sim = new SimCluster(
                seed,
                "transfer_limit=" + (1 + Math.floorMod(seed, 2)),
                "delete_mode=" + (seed % 3 == 0 ? "500ms" : "immediate"));
        size = pick(List.of(1, 2, 3, 3, 5, 5));
        for (Fault fault : Fault.ALL) {
            if (fault.harm() == Fault.Harm.DESTROYS ? size >= 3 && chance(0.15) : chance(0.25)) faults.add(fault);
        }
        isStrict = has(Fault.Harm.DESTROYS) || (size >= 3 && chance(0.3));
        wholeRemovalRate = pick(List.of(0.0, 0.05, 0.3));
    }

    void run() {
        trace.add("%d nodes, strict %b, %s"
                .formatted(size, isStrict, faults.stream().map(Fault::name).toList()));
        sim.form(size);
        chooseWorkloads();
        for (int round = 0; round < ROUNDS; round++) {
            if (chance(0.25)) heal();
            else if (!faults.isEmpty()) strike(pick(faults));
            work(between(1, 15));
            if (chance(0.1)) sim.runFor(between(0, 3_000));
            if (chance(0.15)) emptyKeys();
        }
        heal();
        sim.poll("every request is answered", () -> requests.stream().allMatch(Pending::isOver));
        checkHealed();
    }

    /** What has happened so far, which is the same on every run of the seed. */
    List<String> trace() {
        return trace;
    }

    private void chooseWorkloads() {
        sim.createType("objects");
        sim.createType("counters", "datatype", "counter");
        workloads.add(new ObjectWorkload(this, SimCluster.key("objects", "k")));
        workloads.add(new CounterWorkload(this, SimCluster.key("counters", "k")));
        for (Kind kind : List.of(Kind.SET, Kind.MAP)) {
            String type = kind.name().toLowerCase(Locale.ROOT);
            String composition = pick(List.of("auto", "auto", "embedded", "reference"));
            int padding = pick(composition.equals("embedded") ? List.of(0, 100) : List.of(0, 100, 1_000, 6_000));
            trace.add("%s %s, rows of %d bytes".formatted(composition, type, padding));
            sim.createType(type, "datatype", type, "composition", composition);
            workloads.add(new CollectionWorkload(this, SimCluster.key(type, "k"), kind, padding));
            if (composition.equals("embedded") || !chance(0.5)) continue;
            int shards = between(2, 5);
            trace.add("and one hashed over %d shards".formatted(shards));
            sim.createType(
                    "hashed-" + type,
                    "datatype",
                    type,
                    "composition",
                    composition,
                    "placement",
                    "hashed",
                    "shards",
                    shards);
            workloads.add(new CollectionWorkload(this, SimCluster.key("hashed-" + type, "k"), kind, padding));
        }
    }

    private void strike(Fault fault) {
        SimNode node = fault.harm() == Fault.Harm.DESTROYS ? sim.node(1) : anyNode();
        note(fault.name() + " at " + node);
        fault.strike().accept(this, node);
    }

    private void heal() {
        note("heal");
        sim.heal();
    }

    /** Commits a change of members on a healed cluster. The data then moves under load and faults. */
    void resize(Runnable change) {
        if (resizes++ >= MAX_RESIZES) return;
        heal();
        sim.awaitAgreement();
        // A node that is out of the ring still counts as a member until it has handed over its hints.
        sim.poll(
                "any node that left has gone",
                () -> sim.members().stream()
                        .allMatch(node -> node.cluster().state().members().stream()
                                .noneMatch(member -> member.status() == Member.Status.EXITING)));
        sim.awaitAgreement();
        change.run();
    }

    int fewestMembers() {
        return isStrict ? 3 : 1;
    }

    /** Deletes most keys and leaves time for reaping, which what follows may cut into at any step. */
    void emptyKeys() {
        if (chance(0.6)) heal();
        for (Workload workload : workloads) if (chance(0.8)) workload.empty();
        long rounds = sim.total(Counts.Event.REAP_ROUNDS);
        for (int waited = 0; waited < 2_500 && sim.total(Counts.Event.REAP_ROUNDS) == rounds; waited += 2)
            sim.runFor(2);
        sim.runFor(between(0, chance(0.5) ? 15 : 300));
    }

    void work(int steps) {
        for (int i = 0; i < steps; i++) {
            pick(workloads).step();
            sim.runFor(between(0, 20));
        }
    }

    /** Sends a request through some node that serves clients, if any does. It may fail. */
    <T> void send(Function<SimClient, Pending<T>> request, Consumer<T> onResult) {
        SimNode node = anyNode();
        if (!node.isReady()) return;
        SimClient client = node.client().timeout(5_000);
        if (isStrict) client.pr(2).pw(2).sloppy(chance(0.5));
        int number = requests.size();
        requests.add(request.apply(client)
                .then(
                        result -> {
                            note("request " + number + " done at " + node);
                            onResult.accept(result);
                        },
                        failure -> {
                            note("request " + number + " failed at " + node + ": " + failure.reason());
                            boolean isExcused = has(Fault.Harm.HIDES) || has(Fault.Harm.DESTROYS) || resizes > 0;
                            check(
                                    isExcused || failure.reason() == Failure.Reason.TOO_MANY_SIBLINGS,
                                    () -> "with no fault, " + failure);
                        }));
    }

    private void checkHealed() {
        sim.awaitAgreement();
        List<Key> keys = workloads.stream()
                .flatMap(workload -> sim.storedKeys(workload.key()).stream())
                .toList();
        // Damage lies unnoticed until its record is read.
        for (SimNode node : sim.members())
            keys.forEach(key -> node.data().values().open(node.idOf(key)));
        try {
            sim.poll("the cluster is at rest", () -> unrest(keys) == null);
        } catch (AssertionError failure) {
            throw new AssertionError("not at rest: " + unrest(keys), failure);
        }
        for (Workload workload : workloads) {
            for (SimNode replica : sim.primaries(workload.key())) {
                workload.checkFinal(replica);
                note(replica + " ends with " + replica.hashOf(workload.key()));
            }
        }
        note(sim.total(Counts.Event.STATE_MERGES) + " state merges");
        note(sim.total(Counts.Event.TOMBSTONES_REAPED) + " tombstones reaped");
    }

    private @Nullable String unrest(List<Key> keys) {
        for (Key key : keys) if (!sim.hasConverged(key)) return key + " has not converged";
        return sim.members().stream()
                .map(node -> Residue.at(node, keys))
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Whether a read must show every write that was acknowledged before it began. */
    boolean readsSeeAllAcknowledged() {
        return !has(Fault.Harm.DESTROYS) && (isStrict || !has(Fault.Harm.HIDES));
    }

    boolean removesNow() {
        return chance(wholeRemovalRate);
    }

    private boolean has(Fault.Harm harm) {
        return faults.stream().anyMatch(fault -> fault.harm() == harm);
    }

    private void note(String event) {
        trace.add(sim.simulation().nowMillis() + " ms: " + event);
    }

    SimNode anyNode() {
        return pick(sim.nodes());
    }

    Key anyKey() {
        return pick(sim.storedKeys(pick(workloads).key()));
    }

    boolean chance(double probability) {
        return sim.simulation().chance(probability);
    }

    int between(int least, int most) {
        return sim.simulation().random().nextInt(least, most + 1);
    }

    private <T> T pick(List<T> choices) {
        return sim.simulation().pick(choices);
    }

    static void check(boolean holds, Supplier<String> otherwise) {
        if (!holds) throw new AssertionError(otherwise.get());
    }
}
