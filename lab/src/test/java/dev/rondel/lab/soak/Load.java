package dev.rondel.lab.soak;

import dev.rondel.client.RondelClient;
import dev.rondel.client.UnavailableException;
import dev.rondel.client.UnknownOutcomeException;
import dev.rondel.lab.history.PbDatabase;
import dev.rondel.lab.history.Workload;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** The clients, which work in rounds. Each keeps to one node, so that a silent node holds up only its own. */
final class Load implements AutoCloseable {
    private static final String ANSWERED = "steps on objects and data types, answered";
    private static final int DATA_CLIENTS_PER_NODE = 2;
    private static final Duration MEAN_REST = Duration.ofMillis(250);
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /** A bucket type and its keys. A step picks a type by its weight. */
    private record Type(String name, String properties, int weight, List<Subject> subjects) {
        Type(String name, String properties, int weight, int keys, BiFunction<String, String, Subject> subject) {
            this(
                    name,
                    properties.replace('\'', '"'),
                    weight,
                    IntStream.range(0, keys)
                            .mapToObj(key -> subject.apply(name, "k" + key))
                            .toList());
        }
    }

    private static final String HASHED = ",'placement':'hashed','shards':4";

    private final List<Type> types = List.of(
            // Enough keys for a deleted one to be reaped before it is written again, and a few for clients to race on.
            new Type("objects", "", 6, 300, ObjectSubject::new),
            new Type("hot-objects", "", 2, 3, ObjectSubject::new),
            new Type("counters", "'datatype':'counter'", 2, 10, CounterSubject::new),
            new Type("sets", "'datatype':'set'", 1, 10, SetSubject::new),
            new Type("reference-sets", "'datatype':'set','composition':'reference'", 1, 5, SetSubject::new),
            new Type("hashed-sets", "'datatype':'set'" + HASHED, 1, 5, SetSubject::new),
            new Type("maps", "'datatype':'map'", 1, 10, MapSubject::new),
            new Type("hashed-maps", "'datatype':'map'" + HASHED, 1, 5, MapSubject::new));

    private final List<Type> weighted = types.stream()
            .flatMap(type -> Collections.nCopies(type.weight, type).stream())
            .toList();
    private final List<NodeProcess> nodes;
    private final List<RondelClient> clients;
    private final Report report;
    private final List<CompletableFuture<?>> workers = new ArrayList<>();
    private Workload transactions = new Workload();
    private int round;
    private volatile boolean isOpen;

    Load(List<NodeProcess> nodes, Report report) throws IOException {
        this.nodes = nodes;
        this.report = report;
        for (Type type : types) nodes.get(0).createType(type.name, type.properties);
        String last = PbDatabase.TYPE.toStringUtf8();
        nodes.get(0).createType(last, "\"transactional\":true,\"history\":30");
        for (NodeProcess node : nodes) {
            Patience.await("the bucket types at " + node.directory())
                    .until(() ->
                            node.ask("bucket-type", "status", last).getText().contains("is active"));
        }
        clients = nodes.stream()
                .map(node -> RondelClient.builder()
                        .contactPoint(node.pb())
                        .discovery(false)
                        .options(options -> options.timeout(TIMEOUT))
                        .connect())
                .toList();
    }

    void start() {
        round++;
        transactions = new Workload();
        isOpen = true;
        for (RondelClient client : clients) {
            for (int i = 0; i < DATA_CLIENTS_PER_NODE; i++) spawn(() -> repeat(() -> step(client)));
        }
        for (NodeProcess node : nodes) spawn(() -> transact(node));
    }

    /** Waits until both kinds of client have been served some more. */
    void awaitProgress() {
        long answered = report.countOf(ANSWERED) + 50;
        int commits = transactions.history().commits() + 5;
        Patience.await("the clients to be served")
                .until(() -> report.countOf(ANSWERED) >= answered
                        && transactions.history().commits() >= commits);
    }

    void stop() {
        isOpen = false;
        workers.forEach(CompletableFuture::join);
        workers.clear();
    }

    /** Reads every key and judges the round's transactions. The clients must have stopped, and the cluster settled. */
    void audit() {
        try (PbDatabase database = new PbDatabase(nodes)) {
            PbDatabase.finish(transactions, new RoundDatabase(database, round));
        }
        transactions.history().check().forEach(anomaly -> report.fail(anomaly.toString()));
        report.note("transactions: " + transactions.history());
        for (Type type : types) {
            for (Subject subject : type.subjects) {
                Patience.await("an audit of " + subject)
                        .until(() -> isAnswered(subject, "an audit", () -> subject.audit(any(clients))));
                report.count("audits of a key", 1);
            }
        }
    }

    @Override
    public void close() {
        stop();
        clients.forEach(RondelClient::close);
    }

    private void step(RondelClient client) {
        Subject subject = any(any(weighted).subjects);
        boolean isAnswered = isAnswered(subject, "a step", () -> subject.step(client, ThreadLocalRandom.current()));
        report.count(isAnswered ? ANSWERED : "steps on objects and data types, unavailable or unknown", 1);
    }

    /** Faults excuse unavailability and unknown outcomes. Any other failure is the product's. */
    private boolean isAnswered(Subject subject, String occasion, Runnable call) {
        try {
            call.run();
        } catch (UnavailableException | UnknownOutcomeException excused) {
            return false;
        } catch (RuntimeException e) {
            report.fail("%s of %s: %s".formatted(occasion, subject, e));
        }
        return true;
    }

    private void transact(NodeProcess node) {
        try (PbDatabase database = new PbDatabase(List.of(node))) {
            RoundDatabase ofRound = new RoundDatabase(database, round);
            repeat(() -> transactions.step(ofRound, ThreadLocalRandom.current(), () -> {}));
        }
    }

    private void repeat(Runnable step) {
        while (isOpen) {
            step.run();
            LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(2 * MEAN_REST.toNanos()));
        }
    }

    private void spawn(Runnable worker) {
        workers.add(CompletableFuture.runAsync(worker, task -> new Thread(task).start()));
    }

    private static <T> T any(List<T> choices) {
        return choices.get(ThreadLocalRandom.current().nextInt(choices.size()));
    }
}
