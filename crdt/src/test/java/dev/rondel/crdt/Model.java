package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The semantics with no dots, rows or merges. Every update is an event in one shared log, which states some facts and
 * retracts others. A replica is just the set of events that it knows, and its value is what those leave standing.
 */
final class Model {
    private static final Comparator<Field> FIELD_ORDER =
            Comparator.comparing(Field::name).thenComparing(Field::kind);

    /** {@code number} is a counter's running total at one replica, or 1 for an enabled flag. */
    private record Fact(int event, int replica, List<Field> path, long number, Bytes content) {}

    private record Event(List<Fact> stated, List<Predicate<Fact>> retractions) {}

    private final List<Event> log = new ArrayList<>();
    private final Kind kind;

    Model(Kind kind) {
        this.kind = kind;
    }

    /** Logs the update as the next event, unless its precondition fails. The context may be null. */
    boolean update(int replica, Set<Integer> known, Operation operation, Set<Integer> context) {
        Writer writer = new Writer(replica, Set.copyOf(known), context);
        if (!writer.apply(List.of(), kind, operation)) return false;
        List<Fact> stated = writer.facts.stream()
                .filter(fact -> fact.event == writer.thisEvent)
                .toList();
        log.add(new Event(stated, writer.retractions));
        return true;
    }

    boolean exists(Set<Integer> known) {
        return !standing(known).isEmpty();
    }

    List<Bytes> siblings(Set<Integer> known) {
        return standing(known).stream().map(Fact::content).toList();
    }

    List<Element> value(Set<Integer> known) {
        List<Fact> facts = standing(known);
        if (kind != Kind.COUNTER) return children(facts, 0);
        return facts.isEmpty()
                ? List.of()
                : List.of(new Element(0, new Field(Bytes.EMPTY, kind), payload(kind, facts)));
    }

    /** Oldest first. */
    private List<Fact> standing(Set<Integer> known) {
        List<Fact> facts = new ArrayList<>();
        for (int event : new TreeSet<>(known)) facts.addAll(log.get(event).stated);
        for (int event : known) {
            for (Predicate<Fact> retracts : log.get(event).retractions)
                facts.removeIf(fact -> fact.event != event && retracts.test(fact));
        }
        return facts;
    }

    private static List<Element> children(List<Fact> facts, int depth) {
        SortedMap<Field, List<Fact>> byChild = new TreeMap<>(FIELD_ORDER);
        for (Fact fact : facts) {
            if (fact.path.size() > depth)
                byChild.computeIfAbsent(fact.path.get(depth), _ -> new ArrayList<>())
                        .add(fact);
        }
        List<Element> elements = new ArrayList<>();
        byChild.forEach((child, within) -> {
            elements.add(new Element(depth, child, payload(child.kind(), within)));
            elements.addAll(children(within, depth + 1));
        });
        return elements;
    }

    private static Bytes payload(Kind kind, List<Fact> facts) {
        return switch (kind) {
            case COUNTER ->
                Bytes.wrap(BigInteger.valueOf(totals(facts).values().stream()
                                .mapToLong(Long::longValue)
                                .sum())
                        .toByteArray());
            case REGISTER -> facts.getLast().content;
            case FLAG -> facts.stream().anyMatch(fact -> fact.number == 1) ? Operations.bytes(1) : Bytes.EMPTY;
            default -> Bytes.EMPTY;
        };
    }

    private static Map<Integer, Long> totals(List<Fact> facts) {
        Map<Integer, Long> latest = new HashMap<>();
        for (Fact fact : facts) latest.put(fact.replica, fact.number);
        return latest;
    }

    private final class Writer {
        final int thisEvent = log.size();
        final int replica;
        final Set<Integer> known;
        final Set<Integer> context;
        final List<Fact> facts;
        final List<Predicate<Fact>> retractions = new ArrayList<>();

        Writer(int replica, Set<Integer> known, Set<Integer> context) {
            this.replica = replica;
            this.known = known;
            this.context = context;
            facts = standing(known);
        }

        boolean apply(List<Field> path, Kind target, Operation operation) {
            switch (operation) {
                case Operation.Clear _ -> retract(this::isRemovable);
                case Operation.Write op -> {
                    retract(fact -> (context != null && context.contains(fact.event))
                            || (op.replaceAll() && known.contains(fact.event)));
                    state(path, fact -> false, 0, op.content());
                }
                case Operation.Increment op -> {
                    long total = totals(facts.stream()
                                    .filter(fact -> fact.path.equals(path))
                                    .toList())
                            .getOrDefault(replica, 0L);
                    state(path, fact -> fact.replica == replica, total + op.amount(), Bytes.EMPTY);
                }
                case Operation.Assign op -> state(path, fact -> true, 0, op.value());
                case Operation.Switch op -> {
                    if (!op.enable()) retract(fact -> fact.path.equals(path) && isRemovable(fact));
                    state(path, fact -> op.enable() || fact.number == 0, op.enable() ? 1 : 0, Bytes.EMPTY);
                }
                case Operation.Fields _, Operation.Members _ -> {
                    state(path, fact -> true, 0, Bytes.EMPTY);
                    return target == Kind.MAP
                            ? changeFields(path, (Operation.Fields) operation)
                            : changeMembers(path, (Operation.Members) operation);
                }
            }
            return true;
        }

        boolean changeFields(List<Field> path, Operation.Fields operation) {
            return operation.removes().stream().allMatch(field -> remove(below(path, field)))
                    && operation.updates().stream()
                            .allMatch(update -> apply(
                                    below(path, update.field()), update.field().kind(), update.operation()));
        }

        boolean changeMembers(List<Field> path, Operation.Members operation) {
            for (Operation.MemberChange change : operation.changes()) {
                List<Field> member = below(path, Field.member(change.member()));
                if (change.add()) state(member, fact -> true, 0, Bytes.EMPTY);
                else if (!remove(member)) return false;
            }
            return true;
        }

        boolean remove(List<Field> path) {
            Predicate<Fact> within = fact -> fact.path.size() >= path.size()
                    && fact.path.subList(0, path.size()).equals(path);
            if (context == null && facts.stream().noneMatch(within)) return false;
            retract(within.and(this::isRemovable));
            return true;
        }

        boolean isRemovable(Fact fact) {
            if (context != null) return context.contains(fact.event);
            return known.contains(fact.event) || fact.event == thisEvent;
        }

        /** States a fact in place of some that stand at its path here. */
        void state(List<Field> path, Predicate<Fact> replaces, long number, Bytes content) {
            retract(facts.stream()
                    .filter(fact -> fact.path.equals(path))
                    .filter(replaces)
                    .toList()::contains);
            facts.add(new Fact(thisEvent, replica, path, number, content));
        }

        void retract(Predicate<Fact> which) {
            facts.removeIf(which);
            retractions.add(which);
        }
    }

    private static List<Field> below(List<Field> path, Field child) {
        return Stream.concat(path.stream(), Stream.of(child)).toList();
    }
}
