package dev.rondel.crdt;

import dev.rondel.crdt.Operation.FieldUpdate;
import dev.rondel.crdt.Operation.MemberChange;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Operations for tests: written out, or drawn at random. */
final class Operations {
    static final Operation CLEAR = new Operation.Clear();

    /** Names at the edges of the path encoding, and one so long that its subtree is dropped by way of the history. */
    static final List<Bytes> NAMES = List.of(
            Bytes.EMPTY,
            bytes(0),
            Bytes.utf8("a".repeat(9000)),
            bytes('a'),
            bytes('a', 0),
            bytes(0xff),
            bytes('a', 0, 0xff),
            bytes('a', 0, 5),
            bytes(0, 0),
            bytes(5),
            bytes(0xff, 0xff),
            bytes(1));

    static final List<Kind> FIELD_KINDS = List.of(Kind.COUNTER, Kind.SET, Kind.REGISTER, Kind.FLAG, Kind.MAP);

    private Operations() {}

    static Bytes bytes(int... values) {
        Encoder out = new Encoder();
        for (int value : values) out.u8(value);
        return out.toBytes();
    }

    static Field field(String name, Kind kind) {
        return new Field(Bytes.utf8(name), kind);
    }

    /** Each change is a sign and then the member: {@code "+x"} adds and {@code "-x"} removes. */
    static Operation members(String... changes) {
        return new Operation.Members(Stream.of(changes)
                .map(change -> new MemberChange(Bytes.utf8(change.substring(1)), change.startsWith("+")))
                .toList());
    }

    static Operation addNumbers(int from, int to) {
        return members(IntStream.range(from, to).mapToObj(i -> "+" + i).toArray(String[]::new));
    }

    static Operation in(Field field, Operation... operations) {
        return new Operation.Fields(
                List.of(),
                Stream.of(operations)
                        .map(operation -> new FieldUpdate(field, operation))
                        .toList());
    }

    static Operation remove(Field... fields) {
        return new Operation.Fields(List.of(fields), List.of());
    }

    static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    static <T> List<T> some(int count, Supplier<T> item) {
        return Stream.generate(item).limit(count).toList();
    }

    static Operation random(Random random, Kind kind, List<Bytes> names) {
        return random(random, kind, names, 0);
    }

    private static Operation random(Random random, Kind kind, List<Bytes> names, int depth) {
        Supplier<Field> field = () -> new Field(pick(random, names), pick(random, FIELD_KINDS));
        return switch (kind) {
            case COUNTER -> new Operation.Increment(random.nextInt(200) - 100);
            case REGISTER -> new Operation.Assign(pick(random, NAMES));
            case FLAG -> new Operation.Switch(random.nextBoolean());
            case OBJECT -> new Operation.Write(Bytes.utf8("v" + random.nextInt()), random.nextInt(5) == 0);
            case MAP ->
                new Operation.Fields(
                        some(random.nextInt(3) / 2, field),
                        some(depth > 2 ? 0 : random.nextInt(4), field).stream()
                                .map(child -> new FieldUpdate(child, random(random, child.kind(), names, depth + 1)))
                                .toList());
            default ->
                new Operation.Members(some(
                        random.nextInt(4),
                        () -> new MemberChange(pick(random, names), kind != Kind.SET || random.nextInt(3) > 0)));
        };
    }
}
