package dev.rondel.lab.large;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Random operations and selections over a few names, so that they often meet. */
record Histories(RandomGenerator random, boolean withCounters) {
    private static final List<String> NAMES = List.of("", "a", "a\0", "ab", "b", "c", "d", "e", "f", "g");
    private static final List<Kind> KINDS = List.of(Kind.SET, Kind.MAP, Kind.REGISTER, Kind.FLAG, Kind.COUNTER);

    Operation update(Kind kind) {
        return random.nextInt(15) == 0 ? new Operation.Clear() : operation(kind, 0);
    }

    private Operation operation(Kind kind, int depth) {
        return switch (kind) {
            case COUNTER -> new Operation.Increment(random.nextInt(-5, 10));
            case REGISTER -> new Operation.Assign(name());
            case FLAG -> new Operation.Switch(random.nextBoolean());
            case MAP ->
                new Operation.Fields(some(random.nextInt(3) == 0 ? 2 : 0, this::field), some(depth < 2 ? 4 : 0, () -> {
                    Field field = field();
                    return new Operation.FieldUpdate(field, operation(field.kind(), depth + 1));
                }));
            default ->
                new Operation.Members(some(
                        4,
                        () -> new Operation.MemberChange(
                                name(), random.nextInt(kind == Kind.SET && depth == 0 ? 4 : 12) > 0)));
        };
    }

    Selection selection(Kind kind) {
        List<Field> path = kind == Kind.MAP && random.nextBoolean()
                ? List.of(new Field(name(), random.nextBoolean() ? Kind.MAP : Kind.SET))
                : List.of();
        boolean isMap = (path.isEmpty() ? kind : path.get(0).kind()) == Kind.MAP;
        if (random.nextBoolean())
            return new Selection(path, new Selection.Named(some(3, () -> isMap ? field() : Field.member(name()))));
        return new Selection(
                path, new Selection.Range(bound(), bound(), random.nextBoolean(), random.nextInt(1, 6), null));
    }

    private @Nullable Bytes bound() {
        return random.nextInt(3) == 0 ? name() : null;
    }

    private Field field() {
        return new Field(name(), KINDS.get(random.nextInt(KINDS.size() - (withCounters ? 0 : 1))));
    }

    private Bytes name() {
        return Bytes.utf8(NAMES.get(random.nextInt(NAMES.size())));
    }

    private <T> List<T> some(int most, Supplier<T> item) {
        return Stream.generate(item).limit(random.nextInt(most + 1)).toList();
    }
}
