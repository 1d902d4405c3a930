package dev.rondel.lab.sim;

import static dev.rondel.lab.sim.Scenario.check;
import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RawRow;
import dev.rondel.lab.history.Anomaly;
import dev.rondel.lab.history.Database;
import dev.rondel.txn.Dataset;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Transactions;
import dev.rondel.vnode.Reply;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The history checker's clients, and readers of the past, who must see what was read then. */
final class TransactionWorkload implements Workload, SimDatabase.Caller {
    private static final List<String> ACCOUNTS = dev.rondel.lab.history.Workload.keysOf(0);
    private static final Bytes VERSIONS = Bytes.utf8("tv");
    private static final Bytes LOCKS = Bytes.utf8("tl");
    private static final Bytes MARK = Bytes.utf8("tm");
    private static final long REPAIR_PERIOD_MILLIS = 3_600_000;
    private static final int MAX_TRIES = 40;

    private final Scenario run;
    private final BucketId bucket;
    private final SimTransactions layers;
    private final SimDatabase database;
    private final RandomGenerator random;
    private final dev.rondel.lab.history.Workload clients = new dev.rondel.lab.history.Workload();
    private final List<Database.Snapshot> past = new ArrayList<>();
    private final Map<String, Database.Snapshot> datasets = new TreeMap<>();

    TransactionWorkload(Scenario run, BucketId bucket) {
        this.run = run;
        this.bucket = bucket;
        layers = requireNonNull(run.transactions);
        random = run.sim.simulation().random();
        database = new SimDatabase(bucket, random, this);
    }

    @Override
    public <T> void call(BiConsumer<Transactions, Reply<T>> call, Consumer<T> onResult, Runnable onFailure) {
        SimNode node = run.anyNode();
        if (run.serves(node)) run.follow(node, layers.call(node, call)).then(onResult, _ -> onFailure.run());
        else onFailure.run();
    }

    @Override
    public void step() {
        if (run.chance(0.1)) visitThePast();
        else for (int left = run.between(1, 2); left > 0; left--) clients.step(database, random, () -> {});
    }

    private void visitThePast() {
        if (past.isEmpty() || run.chance(0.3)) {
            database.read(ACCOUNTS, snapshot -> snapshot.ifPresent(past::add));
            return;
        }
        Database.Snapshot then = run.pick(past);
        Moment at = new Moment.At(then.at());
        String name = "d" + then.at();
        if (run.chance(0.3)) {
            this.<Dataset>call(
                    (layer, reply) -> layer.createDataset(name, List.of(bucket), at, reply),
                    _ -> datasets.put(name, then),
                    () -> {});
        } else {
            call(reading(at), now -> checkUnchanged(then, now), () -> {});
        }
    }

    private BiConsumer<Transactions, Reply<Database.Snapshot>> reading(Moment at) {
        return (layer, reply) -> database.read(layer, at, ACCOUNTS, reply);
    }

    private static void checkUnchanged(Database.Snapshot then, Database.Snapshot now) {
        check(now.equals(then), () -> then + " has changed to " + now);
    }

    @Override
    public void tryAlone(SimNode node) {
        int healings = run.healings();
        run.follow(node, layers.call(node, reading(Moment.NOW)))
                .then(snapshot -> check(run.healings() != healings, () -> node + " read a snapshot alone"), _ -> {});
    }

    @Override
    public void finish() {
        run.await(this::unrest);
        int before = clients.history().commits();
        repeat((_, isDone) -> clients.transfer(
                database, random, () -> isDone.accept(clients.history().commits() > before)));
        clients.closingCalls().forEach(this::repeat);
        List<Anomaly> anomalies = clients.history().check();
        check(anomalies.isEmpty(), () -> "the history has anomalies, the first being " + anomalies.getFirst());
        run.count("commits", clients.history().commits());
    }

    private void repeat(BiConsumer<Database, Consumer<Boolean>> call) {
        List<Boolean> answers = new ArrayList<>();
        while (!answers.contains(true)) {
            int tries = answers.size();
            check(tries < MAX_TRIES, () -> "the healed cluster does not serve transactions");
            run.sim.runFor(tries * 100L);
            call.accept(database, answers::add);
            run.sim.await("a closing call is answered", () -> answers.size() > tries);
        }
    }

    @Override
    public void checkFinal() {
        run.await(this::unrest);
        if (run.sim.settings().antiEntropy() && misplacedVersion() != null) {
            run.sim.simulation().skip(REPAIR_PERIOD_MILLIS);
            run.await(this::misplacedVersion);
        }
        datasets.forEach((name, then) ->
                checkUnchanged(then, run.insist(node -> layers.call(node, reading(new Moment.Named(name))))));
    }

    private @Nullable String unrest() {
        for (SimNode node : run.sim.nodes()) {
            if (!node.disk().rows(LOCKS).isEmpty()) return node + " holds a lock";
            if (node.disk().row(MARK) == null) return node + " may not vote";
        }
        return null;
    }

    /** Each key's newest version must reach all its primaries. Older ones may be collected, and none may stray. */
    private @Nullable String misplacedVersion() {
        List<SimNode> nodes = run.sim.nodes();
        int replicas = Math.min(
                nodes.size(),
                requireNonNull(nodes.getFirst().cluster().state().props(bucket)).nVal());
        Map<Bytes, List<SimNode>> holders = new TreeMap<>();
        for (SimNode node : nodes) {
            for (RawRow row : node.disk().rows(VERSIONS))
                holders.computeIfAbsent(row.key(), _ -> new ArrayList<>()).add(node);
        }
        Set<Bytes> keys = new HashSet<>();
        for (Map.Entry<Bytes, List<SimNode>> version : holders.entrySet()) {
            // A row ends in its version's time, inverted.
            boolean isNewest =
                    keys.add(version.getKey().slice(0, version.getKey().length() - Long.BYTES));
            int copies = version.getValue().size();
            if (copies > replicas || (isNewest && copies < replicas)) return "a version is on " + version.getValue();
        }
        return null;
    }
}
