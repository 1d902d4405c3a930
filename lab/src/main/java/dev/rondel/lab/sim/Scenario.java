package dev.rondel.lab.sim;

import dev.rondel.config.NodeSettings;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Key;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One seed's run: a cluster, features and faults of its choosing, then healing and the final checks. */
final class Scenario implements AutoCloseable {
    private static final long REQUEST_TIMEOUT_MILLIS = 2_000;

    /** Where no request may fail, one must outlast a queue: a node's spanning updates of a value take turns. */
    private static final long CALM_TIMEOUT_MILLIS = 20_000;

    private static final long PATIENCE_MILLIS = 600_000;
    private static final long POLL_MILLIS = 50;
    private static final long SKIP_MILLIS = 20_000;
    private static final int MAX_TRIES = 20;

    /** Parsing settings costs as much as a short run. */
    private static final Map<List<String>, NodeSettings> SETTINGS = new ConcurrentHashMap<>();

    final Mix mix;
    final SimCluster sim;
    final Operator operator;
    final @Nullable SimTransactions transactions;

    private final Tally tally;
    private final List<FileMedium> files = new ArrayList<>();
    private final List<Workload> workloads = new ArrayList<>();
    private final List<Pending<?>> requests = new ArrayList<>();
    private final List<String> trace = new ArrayList<>();
    private final Set<Harm> suffered = EnumSet.noneOf(Harm.class);
    private final double wholeRemovalRate;
    private @Nullable Runnable atNextAnswer;
    private long clusterId;
    private int healings;

    Scenario(long seed, Tally tally) {
        this.tally = tally;
        mix = Mix.of(seed);
        NodeSettings settings =
                SETTINGS.computeIfAbsent(mix.settings(), all -> NodeSettings.of(all.toArray(String[]::new)));
        sim = new SimCluster(seed, settings, this::mediumOf);
        operator = new Operator(this);
        transactions = mix.features().contains(Feature.TRANSACTIONS) ? new SimTransactions(sim) : null;
        wholeRemovalRate = pick(List.of(0.0, 0.05, 0.3));
    }

    private Medium mediumOf(int node) {
        if (!mix.onFiles().contains(node)) return new MemoryMedium(mix.syncsByInterval() ? 1_000 : 0);
        FileMedium medium = new FileMedium();
        files.add(medium);
        return medium;
    }

    void run() {
        trace.add(mix.traits() + " " + mix.faults().stream().map(Fault::name).toList());
        mix.traits().forEach(trait -> tally.add(Tally.Topic.SEEDS, trait, 1));
        sim.form(mix.size());
        clusterId = sim.node(0).cluster().state().clusterId();
        SimNode victim = sim.node(mix.victim());
        for (Feature feature : mix.features()) {
            tally.add(Tally.Topic.FEATURES, feature.word(), 1);
            workloads.add(feature.start(this));
        }
        for (int round = 0; round < mix.rounds(); round++) {
            work(between(1, 12));
            if (chance(0.05)) sim.runFor(between(0, 2_000));
            if (chance(0.1)) emptyKeys();
            if (chance(0.2)) heal();
            if (!mix.faults().isEmpty()) strike(pick(mix.faults()), victim);
        }
        work(between(0, 12));
        checkHealed();
    }

    /** What has happened so far, which is the same on every run of the seed. */
    List<String> trace() {
        return trace;
    }

    @Override
    public void close() {
        files.forEach(FileMedium::discard);
    }

    private void strike(Fault fault, SimNode victim) {
        SimNode node = fault.harms().contains(Harm.DESTROYS) ? victim : anyNode();
        if (!sim.nodes().contains(node)) return;
        note(fault.name() + " at " + node);
        Set<Harm> before = Set.copyOf(suffered);
        suffered.addAll(fault.harms());
        if (fault.strike().test(this, node)) tally.add(Tally.Topic.FAULTS, fault.name(), 1);
        else suffered.retainAll(before);
    }

    void heal() {
        note("heal");
        healings++;
        atNextAnswer = null;
        sim.heal();
    }

    /** Tells whether a fault has lasted from one moment to another. */
    int healings() {
        return healings;
    }

    /** Strikes in the very moment in which a client is next told of a success, unless the cluster is healed first. */
    void atNextAnswer(Runnable fault) {
        atNextAnswer = fault;
    }

    /** Deletes most keys and leaves time for reaping, which what follows may cut into at any step. */
    void emptyKeys() {
        if (chance(0.6)) heal();
        for (Workload workload : workloads) if (chance(0.8)) workload.empty();
        if (sim.settings().deleteDelay() == null) return;
        long rounds = sim.total(Counts.Event.REAP_ROUNDS);
        for (int waited = 0; waited < 1_600 && sim.total(Counts.Event.REAP_ROUNDS) == rounds; waited += 10)
            sim.runFor(10);
        sim.runFor(between(0, chance(0.5) ? 15 : 300));
    }

    void work(int steps) {
        for (int i = 0; i < steps; i++) {
            pick(workloads).step();
            sim.runFor(between(0, 20));
        }
    }

    /** A wiped node is a cluster of its own until the others call on it, and must be kept from clients until then. */
    boolean serves(SimNode node) {
        return node.isReady() && node.cluster().state().clusterId() == clusterId;
    }

    /** Sends a request through some node, if that serves clients. Only a fault excuses its failure. */
    <T> void send(Function<SimClient, Pending<T>> request, Consumer<T> onResult) {
        SimNode node = anyNode();
        if (!serves(node)) return;
        SimClient client = node.client().timeout(mix.mayDisrupt() ? REQUEST_TIMEOUT_MILLIS : CALM_TIMEOUT_MILLIS);
        if (mix.isStrict()) client.onPrimaries().sloppy(chance(0.5));
        follow(node, request.apply(client))
                .then(
                        onResult,
                        failure -> check(
                                hasSuffered(Harm.DISRUPTS) || failure.reason() == Failure.Reason.TOO_MANY_SIBLINGS,
                                () -> "with no fault, " + failure));
    }

    /** Traces the request, and sees to it that it is answered. */
    <T> Pending<T> follow(SimNode node, Pending<T> request) {
        int number = requests.size();
        requests.add(request);
        note("request " + number + " to " + node);
        return request.then(
                _ -> {
                    note("request " + number + " done");
                    count("requests served", 1);
                    if (atNextAnswer != null) sim.simulation().after(0, atNextAnswer);
                    atNextAnswer = null;
                },
                failure -> {
                    note("request " + number + " failed: " + failure.reason());
                    count("requests failed", 1);
                });
    }

    /** The answer of the healed cluster, which may take a few tries. */
    <T> T insist(Function<SimNode, Pending<T>> request) {
        for (int tries = 1; ; tries++) {
            Pending<T> pending = request.apply(anyNode());
            if (pending.succeeds() || tries == MAX_TRIES) return pending.get();
            sim.runFor(500);
        }
    }

    /**
     * Waits until nothing is amiss. A wait that goes on is mostly for a timeout or the next pass of anti-entropy, and
     * idle ticks are dear, so from then on most of the time is skipped.
     */
    void await(Supplier<@Nullable String> amiss) {
        long end = sim.simulation().nowMillis() + PATIENCE_MILLIS;
        for (int pollsToSkip = pollsBetweenSkips(); amiss.get() != null; pollsToSkip--) {
            check(sim.simulation().nowMillis() < end, () -> "for good, " + amiss.get());
            if (pollsToSkip == 0) {
                skip(amiss.get());
                pollsToSkip = pollsBetweenSkips();
            }
            sim.runFor(POLL_MILLIS);
        }
    }

    /** At random, or a skip could time out the same step of every pass. */
    private int pollsBetweenSkips() {
        return between(30, 50);
    }

    private void skip(@Nullable String amiss) {
        note("skipping, as " + amiss);
        suffered.addAll(List.of(Harm.DISRUPTS, Harm.HIDES));
        sim.simulation().skip(SKIP_MILLIS);
    }

    private void checkHealed() {
        heal();
        await(() -> requests.stream().allMatch(Pending::isOver) ? null : "a request is unanswered");
        operator.settle();
        workloads.forEach(Workload::finish);
        List<Key> keys = storedKeys();
        // Damage lies unnoticed until its record is read.
        for (SimNode node : sim.nodes())
            keys.forEach(key -> node.data().values().open(node.idOf(key)));
        await(() -> unrest(keys));
        workloads.forEach(Workload::checkFinal);
        for (Key key : keys)
            note(key.bucket() + " ends with " + sim.primaries(key).getFirst().hashOf(key));
        for (Counts.Event event : Tally.EVENTS)
            count(event.name().toLowerCase(Locale.ROOT).replace('_', ' '), sim.total(event));
    }

    private @Nullable String unrest(List<Key> keys) {
        for (Key key : keys) if (!sim.hasConverged(key)) return key + " differs: " + copiesOf(key);
        for (SimNode node : sim.nodes()) {
            String residue = Residue.at(node, keys);
            if (residue != null) return residue;
        }
        return null;
    }

    private List<String> copiesOf(Key key) {
        return sim.primaries(key).stream()
                .map(node -> node + " has " + node.local(key).summary())
                .toList();
    }

    /** Whether a read that ends now must show every write that was acknowledged before it began. */
    boolean readsSeeAllAcknowledged() {
        return !hasSuffered(Harm.MISLEADS) && (mix.isStrict() || !hasSuffered(Harm.HIDES));
    }

    boolean hasSuffered(Harm harm) {
        return suffered.contains(harm);
    }

    boolean removesNow() {
        return chance(wholeRemovalRate);
    }

    void note(String event) {
        trace.add(sim.simulation().nowMillis() + " ms: " + event);
    }

    void count(String event, long times) {
        tally.add(Tally.Topic.EVENTS, event, times);
    }

    List<Workload> workloads() {
        return workloads;
    }

    List<Key> storedKeys() {
        List<Key> keys = new ArrayList<>(List.of(Split.PROBE));
        workloads.forEach(workload -> keys.addAll(workload.storedKeys()));
        return keys;
    }

    SimNode anyNode() {
        return pick(sim.nodes());
    }

    boolean chance(double probability) {
        return sim.simulation().chance(probability);
    }

    int between(int least, int most) {
        return sim.simulation().random().nextInt(least, most + 1);
    }

    <T> T pick(List<T> choices) {
        return sim.simulation().pick(choices);
    }

    static void check(boolean holds, Supplier<String> otherwise) {
        if (!holds) throw new AssertionError(otherwise.get());
    }
}
