package dev.rondel.lab.txn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.lab.sim.SimNode;
import dev.rondel.txn.Moment;
import dev.rondel.txn.Op;
import dev.rondel.txn.Outcome;
import dev.rondel.txn.Reading;
import dev.rondel.txn.Row;
import dev.rondel.txn.Scan;
import dev.rondel.txn.TxnId;
import dev.rondel.txn.Write;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Clients that move money between accounts, and audit them. Each transfer also creates a slip under its id, which shows
 * afterwards whether it took effect. What clients are told is checked as it comes.
 */
final class Bank {
    private static final long OPENING_BALANCE = 100;
    private static final BucketId SLIPS = BucketId.of("txn", "slips");
    private static final long CLIENT_PATIENCE_MILLIS = 4_000;

    private final TxnCluster cluster;
    private final SimCluster sim;
    private final List<Key> accounts;
    private final Map<TxnId, Outcome> told = new TreeMap<>();
    /** The time of each account's latest version that any client has been told of. */
    private final Map<Key, Long> acknowledged = new HashMap<>();
    /** The one value that each version may have. */
    private final Map<List<Object>, Long> balances = new HashMap<>();
    /** For each account, snapshot times that were read, and the time of the version that they showed. */
    private final Map<Key, Map<Long, Long>> snapshots = new HashMap<>();

    private final List<Client> clients = new ArrayList<>();
    private boolean isOpen = true;

    Bank(TxnCluster cluster, int size) {
        this.cluster = cluster;
        sim = cluster.sim;
        accounts = IntStream.range(0, size)
                .mapToObj(i -> TxnCluster.key("account" + i))
                .toList();
        cluster.put(
                cluster.node(0),
                accounts.stream()
                        .map(key -> Op.create(key, balance(OPENING_BALANCE)))
                        .toArray(Op[]::new));
    }

    void addClients(int count, double auditShare, long pauseMillis) {
        for (int i = 0; i < count; i++) {
            Client client = new Client(auditShare, pauseMillis);
            clients.add(client);
            client.next();
        }
    }

    List<Integer> commitsByClient() {
        return clients.stream().map(client -> client.commits).toList();
    }

    private int commits() {
        return clients.stream().mapToInt(client -> client.commits).sum();
    }

    /** Stops the clients, and checks all that they were told against what the healed cluster holds. */
    void closeAndVerify() {
        sim.heal();
        sim.awaitAgreement();
        int before = commits();
        sim.await("commits go on", () -> commits() >= before + 20);
        isOpen = false;
        cluster.awaitNoLocks();
        SimNode node = sim.members().get(0);
        sim.runFor(CLIENT_PATIENCE_MILLIS);
        Map<String, Long> slips = new HashMap<>();
        cluster.scan(node, Scan.latest(SLIPS, Moment.NOW, 1_000))
                .forEach(row -> slips.put(row.key().name().toUtf8(), row.time()));
        Map<TxnId, Pending<Outcome>> settled = new TreeMap<>();
        told.keySet().forEach(id -> settled.put(id, cluster.status(node, id)));
        settled.forEach((id, status) -> {
            note(id, status.get());
            Long time = status.get() instanceof Outcome.Committed committed ? committed.time() : null;
            assertThat(slips.get(id.toString())).as("the slip of %s", id).isEqualTo(time);
        });
        verifyHistory(node, slips.size());
    }

    /** Every commit wrote two accounts, the total is right after each, and no snapshot that was read has changed. */
    private void verifyHistory(SimNode node, int transfers) {
        List<Row> history = cluster.scan(
                node, new Scan(TxnCluster.BUCKET, null, null, Scan.Window.BETWEEN, 0, Moment.NOW, 0, 1, 1_000, null));
        assertThat(history).hasSize(accounts.size() + 2 * transfers);
        Map<Long, List<Row>> byTime =
                history.stream().collect(Collectors.groupingBy(Row::time, TreeMap::new, Collectors.toList()));
        Map<Key, Long> current = new HashMap<>();
        byTime.forEach((time, rows) -> {
            rows.forEach(row -> current.put(row.key(), balanceOf(row)));
            assertThat(current.values().stream().mapToLong(Long::longValue).sum())
                    .as("the total at %d", time)
                    .isEqualTo(total());
        });
        for (Key account : accounts) {
            TreeSet<Long> times = history.stream()
                    .filter(row -> row.key().equals(account))
                    .map(Row::time)
                    .collect(Collectors.toCollection(TreeSet::new));
            snapshots
                    .getOrDefault(account, Map.of())
                    .forEach((at, shown) -> assertThat(times.floor(at))
                            .as("%s at %d", account, at)
                            .isEqualTo(shown));
        }
    }

    private long total() {
        return OPENING_BALANCE * accounts.size();
    }

    private void note(TxnId id, Outcome outcome) {
        Outcome before = told.getOrDefault(id, new Outcome.Unknown());
        if (before instanceof Outcome.Unknown) told.put(id, outcome);
        else if (!(outcome instanceof Outcome.Unknown))
            assertThat(outcome).as("the outcome of %s", id).isEqualTo(before);
    }

    private void check(long at, List<Row> rows, Map<Key, Long> acknowledgedBefore) {
        for (Row row : rows) {
            assertThat(row.time())
                    .as("the time of %s", row.key())
                    .isBetween(acknowledgedBefore.getOrDefault(row.key(), 1L), at);
            assertThat(balances.computeIfAbsent(List.of(row.key(), row.time()), version -> balanceOf(row)))
                    .isEqualTo(balanceOf(row));
            assertThat(snapshots
                            .computeIfAbsent(row.key(), key -> new HashMap<>())
                            .computeIfAbsent(at, time -> row.time()))
                    .isEqualTo(row.time());
            acknowledged.merge(row.key(), row.time(), Math::max);
        }
        if (rows.size() == accounts.size())
            assertThat(rows.stream().mapToLong(Bank::balanceOf).sum()).isEqualTo(total());
    }

    private static long balanceOf(Row row) {
        return Long.parseLong(TxnCluster.textOf(row));
    }

    private static Content balance(long amount) {
        return TxnCluster.text(Long.toString(amount));
    }

    private final class Client {
        private final double auditShare;
        private final long pauseMillis;
        private int turn;
        private int commits;

        Client(double auditShare, long pauseMillis) {
            this.auditShare = auditShare;
            this.pauseMillis = pauseMillis;
        }

        void next() {
            if (!isOpen) return;
            int ofTurn = ++turn;
            Runnable done =
                    () -> sim.simulation().after(sim.simulation().random().nextLong(pauseMillis + 1) + 1, () -> {
                        if (turn == ofTurn) next();
                    });
            // A node that crashes never answers.
            sim.simulation().after(CLIENT_PATIENCE_MILLIS, done);
            SimNode node = anyNode();
            if (node == null) done.run();
            else if (sim.simulation().chance(auditShare)) audit(node, done);
            else transfer(node, done);
        }

        /** A wiped node is a cluster of its own until the others call on it, and knows no type. */
        private @Nullable SimNode anyNode() {
            List<SimNode> ready =
                    sim.members().stream().filter(SimNode::isReady).toList();
            return ready.isEmpty() ? null : sim.simulation().pick(ready);
        }

        private void audit(SimNode node, Runnable done) {
            if (sim.simulation().chance(0.5)) {
                read(node, accounts, reading -> done.run(), done);
                return;
            }
            Map<Key, Long> before = new HashMap<>(acknowledged);
            cluster.page(node, Scan.latest(TxnCluster.BUCKET, Moment.NOW, 1_000))
                    .then(
                            page -> {
                                if (page.continuation() == null)
                                    assertThat(page.rows()).hasSameSizeAs(accounts);
                                check(page.until(), page.rows(), before);
                                done.run();
                            },
                            failure -> done.run());
        }

        private void read(SimNode node, List<Key> keys, Consumer<Reading> then, Runnable otherwise) {
            Map<Key, Long> before = new HashMap<>(acknowledged);
            cluster.read(node, Moment.NOW, keys)
                    .then(
                            reading -> {
                                check(reading.at(), reading.rows(), before);
                                then.accept(reading);
                            },
                            failure -> otherwise.run());
        }

        private void transfer(SimNode node, Runnable done) {
            Key from = sim.simulation().pick(accounts);
            Key to = sim.simulation()
                    .pick(accounts.stream().filter(key -> !key.equals(from)).toList());
            read(
                    node,
                    List.of(from, to),
                    reading -> {
                        TxnId id = TxnId.random(reading.at(), sim.simulation().random());
                        long amount = 1 + sim.simulation().random().nextLong(9);
                        Write write = new Write(
                                id,
                                reading.at(),
                                List.of(
                                        Op.update(
                                                from,
                                                balance(balanceOf(reading.rows().get(0)) - amount)),
                                        Op.update(
                                                to,
                                                balance(balanceOf(reading.rows().get(1)) + amount)),
                                        Op.create(new Key(SLIPS, Bytes.utf8(id.toString())), balance(amount))));
                        note(id, new Outcome.Unknown());
                        send(node, id, write, () -> commits++, done);
                        if (sim.simulation().chance(auditShare)) meddle(id, write);
                    },
                    done);
        }

        /** Resends the write, or asks for its status, while it may still be under way. */
        private void meddle(TxnId id, Write write) {
            sim.simulation().after(sim.simulation().random().nextLong(20), () -> {
                SimNode other = anyNode();
                if (other == null) return;
                if (sim.simulation().chance(0.7)) send(other, id, write, () -> {}, () -> {});
                else cluster.status(other, id).then(outcome -> note(id, outcome), failure -> {});
            });
        }

        private void send(SimNode node, TxnId id, Write write, Runnable ifCommitted, Runnable done) {
            cluster.write(node, write)
                    .then(
                            receipt -> {
                                note(id, receipt.outcome());
                                if (receipt.outcome() instanceof Outcome.Committed committed) {
                                    write.ops()
                                            .subList(0, 2)
                                            .forEach(op -> acknowledged.merge(op.key(), committed.time(), Math::max));
                                    ifCommitted.run();
                                }
                                done.run();
                            },
                            failure -> done.run());
        }
    }
}
