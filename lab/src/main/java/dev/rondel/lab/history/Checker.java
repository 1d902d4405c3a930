package dev.rondel.lab.history;

import static java.util.Objects.requireNonNull;

import dev.rondel.lab.history.Anomaly.Kind;
import dev.rondel.lab.history.History.Read;
import dev.rondel.lab.history.History.Told;
import dev.rondel.lab.history.History.Write;
import dev.rondel.txn.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jgrapht.Graph;
import org.jgrapht.alg.connectivity.GabowStrongConnectivityInspector;
import org.jgrapht.graph.DefaultDirectedGraph;
import org.jgrapht.graph.DefaultEdge;

/** Judges a history by what clients saw, and nothing else. */
final class Checker {
    private final History history;
    private final List<Anomaly> anomalies = new ArrayList<>();
    private final Map<Integer, Outcome> outcomes = new HashMap<>();
    /** Each key's writers, as its longest read shows them. */
    private final Map<String, List<Integer>> orders = new TreeMap<>();

    private final Map<String, List<Read>> readsOf = new TreeMap<>();
    /** The writes of each key that were reported committed or were seen. */
    private final Map<String, List<Integer>> committedTo = new HashMap<>();

    private final Map<Integer, Long> acknowledgedAt = new HashMap<>();
    private final Set<Integer> committed = new TreeSet<>();

    Checker(History history) {
        this.history = history;
    }

    List<Anomaly> run() {
        history.outcomes.forEach(this::takeOutcome);
        history.reads.forEach(this::takeRead);
        orders.forEach(this::takeOrder);
        for (int number : committed) {
            for (String key : history.writes.get(number).appended())
                committedTo.computeIfAbsent(key, _ -> new ArrayList<>()).add(number);
        }
        readsOf.forEach((key, reads) -> {
            checkRealTime(key, reads);
            reads.forEach(read -> checkSnapshot(key, read));
        });
        checkCycles();
        return anomalies;
    }

    private void takeOutcome(Told told) {
        int number = told.write().number();
        Outcome first = outcomes.computeIfAbsent(number, _ -> told.outcome());
        if (timeOf(first) != timeOf(told.outcome()))
            report(Kind.TWO_OUTCOMES, "T" + number + " was " + first + ", then " + told.outcome());
        if (told.outcome() instanceof Outcome.Committed) {
            committed.add(number);
            acknowledgedAt.putIfAbsent(number, told.when());
        }
    }

    private void takeRead(Read read) {
        long total =
                read.accounts().values().stream().mapToLong(Account::balance).sum();
        if (read.accounts().size() == History.ACCOUNTS_PER_LEDGER && total != 0)
            report(Kind.WRONG_TOTAL, read + " adds up to " + total);
        read.accounts().forEach((key, account) -> {
            readsOf.computeIfAbsent(key, _ -> new ArrayList<>()).add(read);
            List<Integer> shown = account.writers();
            List<Integer> longest = orders.getOrDefault(key, shown);
            int common = Math.min(shown.size(), longest.size());
            if (!shown.subList(0, common).equals(longest.subList(0, common)))
                report(Kind.FORK, key + " was both " + longest + " and " + shown);
            if (shown.size() >= longest.size()) orders.put(key, shown);
        });
    }

    private void takeOrder(String key, List<Integer> order) {
        Set<Integer> seen = new HashSet<>();
        for (int number : order) {
            boolean wasSent = number < history.writes.size()
                    && history.writes.get(number).appended().contains(key);
            if (!wasSent || !seen.add(number)) report(Kind.GARBAGE, key + " shows T" + number + " in " + order);
            else if (outcomes.get(number) instanceof Outcome.Aborted)
                report(Kind.ABORTED_READ, key + " shows T" + number + ", which was " + outcomes.get(number));
            else committed.add(number);
        }
    }

    /** A write's place in real time needs no check of its own: it follows the read that it is based on. */
    private void checkRealTime(String key, List<Read> reads) {
        Map<Integer, Long> knownAt = new TreeMap<>();
        for (int number : committedTo.getOrDefault(key, List.of()))
            knownAt.put(number, acknowledgedAt.getOrDefault(number, Long.MAX_VALUE));
        for (Read read : reads) {
            for (int number : writersOf(key, read)) knownAt.merge(number, read.ended(), Math::min);
        }
        for (Read read : reads) {
            Set<Integer> shown = new HashSet<>(writersOf(key, read));
            knownAt.forEach((number, when) -> {
                if (when < read.began() && !shown.contains(number))
                    report(Kind.STALE_READ, key + " lacks T" + number + ", known since " + when + ", in " + read);
            });
        }
    }

    private void checkSnapshot(String key, Read read) {
        Set<Integer> shown = new HashSet<>(writersOf(key, read));
        for (int number : committedTo.getOrDefault(key, List.of())) {
            if (outcomes.get(number) instanceof Outcome.Committed commit
                    && shown.contains(number) != (commit.time() <= read.at()))
                report(Kind.WRONG_SNAPSHOT, "T" + number + " wrote " + key + " at " + commit.time() + ", but " + read);
        }
    }

    /** Each edge says that one transaction must come before another. A read is a transaction too. */
    private void checkCycles() {
        Graph<String, DefaultEdge> before = new DefaultDirectedGraph<>(DefaultEdge.class);
        BiConsumer<String, String> edge = (earlier, later) -> {
            before.addVertex(earlier);
            before.addVertex(later);
            before.addEdge(earlier, later);
        };
        orders.values().forEach(order -> {
            for (int i = 1; i < order.size(); i++) edge.accept("T" + order.get(i - 1), "T" + order.get(i));
        });
        for (Read read : history.reads) addEdges("the read at tick " + read.began(), read, edge);
        for (int number : committed) {
            Write write = history.writes.get(number);
            addEdges("T" + number, write.basis(), edge);
        }
        for (Set<String> knot : new GabowStrongConnectivityInspector<>(before).stronglyConnectedSets()) {
            if (knot.size() > 1) report(Kind.CYCLE, "each must come before another: " + new TreeSet<>(knot));
        }
    }

    /** A reader follows the last writer that it saw, and precedes the next, and any that no read has placed. */
    private void addEdges(String reader, Read read, BiConsumer<String, String> edge) {
        read.accounts().forEach((key, account) -> {
            List<Integer> shown = account.writers();
            List<Integer> order = requireNonNull(orders.get(key));
            if (!shown.isEmpty()) edge.accept("T" + shown.getLast(), reader);
            if (shown.size() < order.size()) edge.accept(reader, "T" + order.get(shown.size()));
            Set<Integer> placed = new HashSet<>(order);
            for (int number : committedTo.getOrDefault(key, List.of())) {
                if (!placed.contains(number) && !shown.contains(number)) edge.accept(reader, "T" + number);
            }
        });
    }

    private static List<Integer> writersOf(String key, Read read) {
        return requireNonNull(read.accounts().get(key)).writers();
    }

    /** 0 for an abort. */
    private static long timeOf(Outcome outcome) {
        return outcome instanceof Outcome.Committed commit ? commit.time() : 0;
    }

    private void report(Kind kind, String evidence) {
        anomalies.add(new Anomaly(kind, evidence));
    }
}
