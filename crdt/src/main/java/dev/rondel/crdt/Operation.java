package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client asks to have done to a value, or to a field of one. */
public sealed interface Operation {
    /** How deeply maps may nest. */
    int MAX_DEPTH = 32;

    /** For a counter. */
    record Increment(long amount) implements Operation {}

    /** For a set, applied in order. A gset or hll takes only adds. */
    record Members(List<MemberChange> changes) implements Operation {}

    record MemberChange(Bytes member, boolean add) {}

    /** For a register. */
    record Assign(Bytes value) implements Operation {}

    /** For a flag. */
    record Switch(boolean enable) implements Operation {}

    /** For a map: the removes first, then the updates in order. */
    record Fields(List<Field> removes, List<FieldUpdate> updates) implements Operation {}

    record FieldUpdate(Field field, Operation operation) {}

    /** For an object: a new sibling, in place of those that the context covers, or of all that the replica holds. */
    record Write(Bytes content, boolean replaceAll) implements Operation {}

    /** For any value: removes all of it that the context covers. */
    record Clear() implements Operation {}

    /** Whether it only counts, adds or enables. Any two such operations have the same effect in either order. */
    default boolean onlyAdds() {
        return switch (this) {
            case Increment _ -> true;
            case Switch(boolean enable) -> enable;
            case Members op -> op.changes.stream().allMatch(MemberChange::add);
            case Fields op ->
                op.removes.isEmpty() && op.updates.stream().allMatch(update -> update.operation.onlyAdds());
            case Assign _, Write _, Clear _ -> false;
        };
    }

    /**
     * One operation with the effect of all these, which {@linkplain #onlyAdds only add}. Null if there is none: they are
     * for different kinds, or their amounts pass 64 bits.
     */
    static @Nullable Operation joined(List<Operation> additions) {
        Operation first = additions.getFirst();
        BigInteger amount = BigInteger.ZERO;
        List<MemberChange> changes = new ArrayList<>();
        List<FieldUpdate> updates = new ArrayList<>();
        for (Operation addition : additions) {
            switch (addition) {
                case Increment op when first instanceof Increment -> amount = amount.add(BigInteger.valueOf(op.amount));
                case Members op when first instanceof Members -> changes.addAll(op.changes);
                case Fields op when first instanceof Fields -> updates.addAll(op.updates);
                default -> {
                    return null;
                }
            }
        }
        if (first instanceof Members) return new Members(changes);
        if (first instanceof Fields) return new Fields(List.of(), updates);
        return amount.bitLength() < Long.SIZE ? new Increment(amount.longValue()) : null;
    }

    /** Throws {@link RefusedException} if maps nest too deeply. What passes is safe to encode and to recurse over. */
    default void checkDepth() {
        checkDepth(1);
    }

    private void checkDepth(int depth) {
        if (!(this instanceof Fields fields)) return;
        if (depth > MAX_DEPTH) throw RefusedException.tooDeep();
        for (FieldUpdate update : fields.updates) update.operation.checkDepth(depth + 1);
    }

    default void encode(Encoder out) {
        switch (this) {
            case Increment(long amount) -> out.u8(0).fixed64(amount);
            case Members op ->
                out.u8(1).list(op.changes, (change, o) -> o.bytes(change.member).bool(change.add));
            case Assign(Bytes value) -> out.u8(2).bytes(value);
            case Switch(boolean enable) -> out.u8(3).bool(enable);
            case Fields op ->
                out.u8(4).list(op.removes, Field::encode).list(op.updates, (update, o) -> {
                    update.field.encode(o);
                    update.operation.encode(o);
                });
            case Write(Bytes content, boolean replaceAll) ->
                out.u8(5).bool(replaceAll).bytes(content);
            case Clear _ -> out.u8(6);
        }
    }

    static Operation decode(Decoder in) {
        return decode(in, 0);
    }

    private static Operation decode(Decoder in, int depth) {
        if (depth > MAX_DEPTH) throw new MalformedException("maps nest more than " + MAX_DEPTH + " deep");
        return switch (in.u8()) {
            case 0 -> new Increment(in.fixed64());
            case 1 -> new Members(in.list(i -> new MemberChange(i.bytes(), i.bool())));
            case 2 -> new Assign(in.bytes());
            case 3 -> new Switch(in.bool());
            case 4 ->
                new Fields(
                        in.list(Field::decode), in.list(i -> new FieldUpdate(Field.decode(i), decode(i, depth + 1))));
            case 5 -> {
                boolean replaceAll = in.bool();
                yield new Write(in.bytes(), replaceAll);
            }
            case 6 -> new Clear();
            default -> throw new MalformedException("unknown operation");
        };
    }
}
