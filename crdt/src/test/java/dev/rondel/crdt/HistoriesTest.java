package dev.rondel.crdt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Replicas update, and exchange deltas that are lost, repeated and reordered, mixed with state merges. */
class HistoriesTest {
    private static final int STEPS = 60;

    @Property(seed = "1", tries = 200, shrinking = ShrinkingMode.OFF)
    void objects(@ForAll long seed, @ForAll Replica.Layout layout) {
        new Run(seed, Kind.OBJECT, layout).play();
    }

    @Property(seed = "2", tries = 60, shrinking = ShrinkingMode.OFF)
    void counters(@ForAll long seed, @ForAll Replica.Layout layout) {
        new Run(seed, Kind.COUNTER, layout).play();
    }

    @Property(seed = "3", tries = 120, shrinking = ShrinkingMode.OFF)
    void sets(@ForAll long seed, @ForAll Replica.Layout layout) {
        new Run(seed, Kind.SET, layout).play();
    }

    @Property(seed = "4", tries = 40, shrinking = ShrinkingMode.OFF)
    void gsets(@ForAll long seed, @ForAll Replica.Layout layout) {
        new Run(seed, Kind.GSET, layout).play();
    }

    @Property(seed = "5", tries = 30, shrinking = ShrinkingMode.OFF)
    void hlls(@ForAll long seed, @ForAll Replica.Layout layout) {
        new Run(seed, Kind.HLL, layout).play();
    }

    @Property(seed = "6", tries = 200, shrinking = ShrinkingMode.OFF)
    void maps(@ForAll long seed, @ForAll Replica.Layout layout) {
        new Run(seed, Kind.MAP, layout).play();
    }

    /** Legacy counters live among objects, so one key can meet increments, writes and deletes. */
    @Property(seed = "7", tries = 300, shrinking = ShrinkingMode.OFF)
    void legacyCountersAmongObjects(@ForAll long seed) {
        Random random = new Random(seed);
        List<Replica> replicas = IntStream.range(0, 3)
                .mapToObj(id -> new Replica(id, Kind.OBJECT))
                .toList();
        List<Delta> sent = new ArrayList<>();
        for (int step = 0; step < 12; step++) {
            Kind kind = random.nextBoolean() ? Kind.COUNTER : Kind.OBJECT;
            Operation operation = kind == Kind.OBJECT && random.nextBoolean()
                    ? Operations.CLEAR
                    : Operations.random(random, kind, List.of());
            CausalContext context = random.nextBoolean()
                    ? null
                    : Operations.pick(random, replicas).context();
            sent.add(Operations.pick(random, replicas).update(new Update(kind, operation, context)));
            Operations.pick(random, replicas).receive(Operations.pick(random, sent));
        }
        for (Replica replica : replicas) {
            Collections.shuffle(sent, random);
            sent.forEach(replica::receive);
            assertThat(replica.summary).isEqualTo(replicas.get(0).summary);
            assertThat(replica.summary.deferredDrops()).isZero();
        }
    }

    /** A context as a client holds it, and the events that it stands for. */
    private record Seen(CausalContext context, Set<Integer> events) {}

    /** An object's update vouches for the events that it supersedes. */
    private record Sent(Delta delta, Set<Integer> events) {}

    private static final class Run {
        final Random random;
        final Kind kind;
        final Model model;
        final List<Bytes> names;
        final boolean clears;
        final List<Replica> replicas = new ArrayList<>();
        final List<Set<Integer>> known = new ArrayList<>();
        final List<Seen> reads = new ArrayList<>(List.of(new Seen(CausalContext.EMPTY, Set.of())));
        final List<Sent> sent = new ArrayList<>();
        final Map<CausalContext, List<Object>> stateByContext = new HashMap<>();
        long sumOfIncrements;

        Run(long seed, Kind kind, Replica.Layout layout) {
            random = new Random(seed);
            this.kind = kind;
            model = new Model(kind);
            names = Operations.some(
                    1 + random.nextInt(kind == Kind.MAP ? 2 : 6), () -> Operations.pick(random, Operations.NAMES));
            // An hll block carries forward the registers it replaces, so after a clear it is no set of members.
            clears = kind != Kind.HLL && random.nextBoolean();
            for (int id = 0; id < 4; id++) {
                replicas.add(new Replica(id, kind, layout));
                known.add(new HashSet<>());
            }
        }

        void play() {
            for (int step = 0; step < STEPS; step++) {
                int at = anyReplica();
                int choice = random.nextInt(10);
                if (choice < 4 || sent.isEmpty()) update(at);
                else if (choice < 9)
                    deliver(at, sent.get(Math.max(random.nextInt(sent.size()), sent.size() - 1 - random.nextInt(12))));
                else merge(at, anyReplica());
                check(at);
                if (random.nextInt(3) == 0) reads.add(read(at));
                if (step % 30 == 29) checkMergeLaws();
            }
            settle();
        }

        int anyReplica() {
            return random.nextInt(replicas.size());
        }

        Seen read(int at) {
            return new Seen(replicas.get(at).context(), Set.copyOf(known.get(at)));
        }

        void update(int at) {
            Operation operation =
                    clears && random.nextInt(7) == 0 ? Operations.CLEAR : Operations.random(random, kind, names);
            Seen seen = switch (random.nextInt(4)) {
                case 0 -> read(at);
                case 1 -> read(anyReplica());
                case 2 -> Operations.pick(random, reads);
                default -> new Seen(null, null);
            };
            Replica replica = replicas.get(at);
            replica.nowMicros = 1000L * (sent.size() + 1);
            if (!model.update(at, known.get(at), operation, seen.events)) {
                assertThatThrownBy(() -> replica.update(operation, seen.context))
                        .isInstanceOfSatisfying(
                                RefusedException.class,
                                e -> assertThat(e.notPresent()).isNotNull());
                return;
            }
            Set<Integer> events = new HashSet<>(Set.of(sent.size()));
            if (kind == Kind.OBJECT) {
                if (seen.events != null) events.addAll(seen.events);
                if (operation instanceof Operation.Write write ? write.replaceAll() : seen.events == null)
                    events.addAll(known.get(at));
            }
            if (operation instanceof Operation.Increment op) sumOfIncrements += op.amount();
            sent.add(new Sent(replica.update(operation, seen.context), events));
            known.get(at).addAll(events);
        }

        void deliver(int at, Sent message) {
            replicas.get(at).receive(message.delta);
            known.get(at).addAll(message.events);
        }

        void merge(int at, int from) {
            replicas.get(at).merge(replicas.get(from), Operations.pick(random, List.of(1, 200, 1 << 20)));
            known.get(at).addAll(known.get(from));
        }

        /** The first replica catches up by merges alone, and the others by deltas alone. */
        void settle() {
            for (int from = 1; from < replicas.size(); from++) merge(0, from);
            for (int at = 0; at < replicas.size(); at++) {
                Collections.shuffle(sent, random);
                if (at > 0) for (Sent message : sent) deliver(at, message);
                check(at);
                assertThat(replicas.get(at).summary).isEqualTo(replicas.get(0).summary);
                assertThat(replicas.get(at).summary.deferredDrops()).isZero();
                assertThat(replicas.get(at).rows.map).isEqualTo(replicas.get(0).rows.map);
            }
            Replica settled = replicas.get(0);
            if (kind == Kind.COUNTER && !clears) assertThat(settled.text()).isEqualTo("=" + sumOfIncrements);
            if (kind == Kind.HLL)
                assertThat(settled.text())
                        .isEqualTo("=" + model.value(known.get(0)).size());
        }

        void check(int at) {
            Replica replica = replicas.get(at);
            Set<Integer> events = known.get(at);
            DotKernel value = replica.open();
            assertThat(replica.context().dotCount()).isEqualTo(events.size());
            assertThat(replica.summary.tally().children() > 0).isEqualTo(model.exists(events));
            if (kind == Kind.OBJECT) {
                assertThat(value.siblings().stream()
                                .map(Entry::payload)
                                .sorted()
                                .toList())
                        .isEqualTo(model.siblings(events).stream().sorted().toList());
            } else if (kind != Kind.HLL) assertThat(replica.read()).isEqualTo(model.value(events));
            assertThat(replica.summary.tally()).isEqualTo(recount(replica.rows.map, Paths.ROOT));
            List<Object> state = state(value);
            assertThat(stateByContext.computeIfAbsent(replica.context(), _ -> state))
                    .isEqualTo(state);
        }

        void checkMergeLaws() {
            DotKernel a = replicas.get(anyReplica()).open();
            DotKernel b = replicas.get(anyReplica()).open();
            DotKernel c = replicas.get(anyReplica()).open();
            assertThat(state(Merge.of(a, a))).as("idempotent").isEqualTo(state(a));
            assertThat(state(Merge.of(a, DotKernel.empty()))).as("identity").isEqualTo(state(a));
            assertThat(allRows(Merge.of(a, b))).as("commutative").isEqualTo(allRows(Merge.of(b, a)));
            assertThat(allRows(Merge.of(Merge.of(a, b), c)))
                    .as("associative")
                    .isEqualTo(allRows(Merge.of(a, Merge.of(b, c))));
        }
    }

    /** Leaves out the deferred drops, as a replica may be slow to sweep those that wait for nothing. */
    private static List<Object> state(DotKernel value) {
        return List.of(
                value.context(),
                value.summary().hash(),
                PlainRows.drain(value.rows().scan(Paths.firstBelow(Paths.ROOT), Paths.END, false)));
    }

    private static List<Object> allRows(DotKernel value) {
        return List.of(value.summary(), PlainRows.drain(value.rows().scan(Bytes.EMPTY, Paths.END, false)));
    }

    /** The totals beneath the path, from its rows. Checks the stored totals of each on the way. */
    private static Tally recount(NavigableMap<Bytes, Bytes> rows, Bytes parent) {
        Tally total = Tally.ZERO;
        Bytes path = rows.ceilingKey(Paths.firstBelow(parent));
        while (path != null && path.startsWith(parent)) {
            Row row = Row.decode(rows.get(path));
            boolean isMember = !parent.isEmpty() && !Paths.isMap(parent);
            Tally below = isMember ? Tally.ZERO : recount(rows, path);
            assertThat(row.below()).isEqualTo(below);
            assertThat(row.exists()).isTrue();
            total = total.plus(below.withChildren(1)).plus(Tally.of(path, row.entries()));
            path = isMember ? rows.higherKey(path) : rows.ceilingKey(path.prefixEnd());
        }
        return total;
    }
}
