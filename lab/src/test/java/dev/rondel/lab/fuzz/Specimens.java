package dev.rondel.lab.fuzz;

import static java.util.Map.entry;

import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.Actor;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.server.security.Grant;
import dev.rondel.server.security.Network;
import dev.rondel.server.security.Permission;
import dev.rondel.server.security.Policy;
import dev.rondel.server.security.Role;
import dev.rondel.server.security.Source;
import dev.rondel.vnode.query.Slice;
import dev.rondel.vnode.query.TermFilter;
import dev.rondel.vnode.shard.Reckoning;
import java.lang.reflect.Constructor;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes small values of any type that is built from records, so that a new message has seeds without more work. */
final class Specimens {
    private static final NodeId NODE = NodeId.parse("n@sim");

    private final SplittableRandom random = new SplittableRandom(0);
    private final Map<Class<?>, Supplier<?>> leaves = Map.ofEntries(
            entry(boolean.class, random::nextBoolean),
            entry(int.class, this::small),
            entry(Integer.class, this::small),
            entry(long.class, () -> (long) small()),
            entry(Long.class, () -> (long) small()),
            entry(String.class, () -> "s" + small()),
            entry(Bytes.class, () -> Bytes.utf8("b" + small())),
            entry(BitSet.class, () -> BitSet.valueOf(new long[] {small()})),
            entry(CausalContext.class, () -> CausalContext.of(dot()).with(dot())),
            entry(NodeId.class, () -> NODE),
            entry(Ring.class, () -> Ring.of(8, NODE)),
            entry(Slice.class, () -> new Slice(NODE, BitSet.valueOf(new long[] {small()}), 1, 2)),
            entry(TermFilter.class, () -> new TermFilter(Bytes.utf8("^(a|b{2,3})+[c-e]"))),
            entry(PropOverrides.class, () -> PropOverrides.of(Map.of("n_val", small(), "r", "all", "history", "2h"))),
            entry(Reckoning.class, () -> Reckoning.NONE),
            entry(Policy.class, Specimens::policy));

    Object of(Type type) {
        Class<?> raw = (Class<?>) (type instanceof ParameterizedType generic ? generic.getRawType() : type);
        Type[] arguments = type instanceof ParameterizedType generic ? generic.getActualTypeArguments() : null;
        if (leaves.containsKey(raw)) return leaves.get(raw).get();
        if (raw == List.class)
            return Stream.generate(() -> of(arguments[0]))
                    .limit(random.nextInt(3))
                    .toList();
        if (raw == Map.Entry.class) return entry(of(arguments[0]), of(arguments[1]));
        if (Map.class.isAssignableFrom(raw)) return new TreeMap<>(Map.of(of(arguments[0]), of(arguments[1])));
        if (raw == Optional.class) return Optional.of(of(arguments[0]));
        if (raw.isEnum()) return pick(raw.getEnumConstants());
        if (raw.isSealed()) return of(pick(raw.getPermittedSubclasses()));
        if (raw.isRecord()) return record(raw);
        throw new AssertionError("Specimens cannot make a " + type);
    }

    private Object record(Class<?> type) {
        RecordComponent[] parts = type.getRecordComponents();
        try {
            Constructor<?> constructor = type.getDeclaredConstructor(
                    Stream.of(parts).map(RecordComponent::getType).toArray(Class<?>[]::new));
            constructor.setAccessible(true);
            return constructor.newInstance(Stream.of(parts).map(this::part).toArray());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Specimens cannot make a " + type, e);
        }
    }

    private Object part(RecordComponent part) {
        boolean isAbsent = part.getAnnotatedType().isAnnotationPresent(Nullable.class) && random.nextInt(4) == 0;
        return isAbsent ? null : of(part.getGenericType());
    }

    private <T> T pick(T[] choices) {
        return choices[random.nextInt(choices.length)];
    }

    private int small() {
        return random.nextInt(1, 200);
    }

    private Dot dot() {
        return new Dot(new Actor(random.nextInt(2), 0), small());
    }

    private static Policy policy() {
        Policy policy = new Policy();
        policy.add(Role.Kind.GROUP, "staff");
        policy.add(Role.Kind.USER, "ann");
        policy.setGroups(Role.Kind.USER, "ann", List.of("staff"));
        policy.addSource(new Source("ann", Network.parse("10.0.0.0/8"), Source.Method.PASSWORD));
        policy.grant("staff", new Grant(Permission.GET, Bytes.utf8("default"), null));
        return policy;
    }
}
