package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The meaning of each operation: carries one out on a working copy, and records it as a delta for the others. */
public final class Draft {
    /** The most rows that one update may touch. */
    public static final int MAX_EFFECTS = 100_000;

    /** The most that the paths, values and dropped dots of one data type update may add up to. */
    public static final int MAX_BYTES = 32 << 20;

    private final DotKernel value;
    private final @Nullable CausalContext clientContext;
    private final Dot dot;
    private final long nowMicros;
    private final int hllPrecision;
    private final List<Effect> effects = new ArrayList<>();
    private long bytes;

    private Draft(DotKernel value, @Nullable CausalContext clientContext, Dot dot, long nowMicros, int hllPrecision) {
        this.value = value;
        this.clientContext = clientContext;
        this.dot = dot;
        this.nowMicros = nowMicros;
        this.hllPrecision = hllPrecision;
    }

    /**
     * Applies the update under the actor's next dot.
     *
     * @param actor one whose earlier updates have all been applied to this copy
     * @throws RefusedException if it cannot be done; the copy must then be thrown away
     */
    public static Delta apply(DotKernel value, Actor actor, Update update, long nowMicros, int hllPrecision) {
        CausalContext held = value.context();
        CausalContext seen = Objects.requireNonNullElse(update.context(), CausalContext.EMPTY);
        Dot dot = held.next(actor);
        if (seen.next(actor).counter() > dot.counter()) {
            throw new RefusedException("the context names updates that were never made; fetch the value again");
        }
        Draft draft = new Draft(value, update.context(), dot, nowMicros, hllPrecision);
        boolean isObject = update.kind() == Kind.OBJECT;
        value.begin(draft.dot);
        if (isObject && update.operation() instanceof Operation.Write write) {
            draft.supersede(write.replaceAll() ? held.union(seen) : seen);
            draft.perform(new Effect(Paths.top(Kind.OBJECT), Effect.Scope.ROW, CausalContext.EMPTY, write.content()));
        } else if (update.operation() instanceof Operation.Clear) {
            if (isObject) draft.supersede(draft.removable());
            else draft.perform(new Effect(Paths.ROOT, Effect.Scope.SUBTREE, draft.removable(), null));
        } else {
            draft.update(Paths.top(update.kind()), update.kind(), update.operation(), 1);
        }
        value.end(draft.dot);
        return new Delta(draft.dot, draft.effects);
    }

    private void supersede(CausalContext replaced) {
        if (replaced.isEmpty()) return;
        perform(new Effect(Paths.ROOT, Effect.Scope.SUPERSEDE, replaced, null));
        // The key may hold a legacy counter, and a superseded increment will never drop its actor's earlier totals.
        CausalContext gaps = replaced.withoutGaps().minus(replaced);
        if (!gaps.isEmpty()) perform(new Effect(Paths.top(Kind.COUNTER), Effect.Scope.ROW, gaps, null));
    }

    private void update(Bytes path, Kind kind, Operation operation, int depth) {
        switch (operation) {
            case Operation.Increment(long amount) when kind == Kind.COUNTER -> increment(path, amount);
            case Operation.Assign(Bytes assigned) when kind == Kind.REGISTER -> assign(path, assigned);
            case Operation.Switch(boolean enable) when kind == Kind.FLAG -> switchFlag(path, enable);
            case Operation.Fields fields when kind == Kind.MAP -> changeFields(path, fields, depth);
            case Operation.Members members
            when kind != Kind.MAP && kind.hasChildren() -> changeMembers(path, kind, members);
            default -> throw new RefusedException("that operation does not apply to a " + nameOf(kind));
        }
    }

    private void increment(Bytes path, long amount) {
        Row row = value.row(path);
        BigInteger before = Leaves.counter(row.entries());
        BigInteger after = before.add(BigInteger.valueOf(amount));
        if (after.bitLength() >= Long.SIZE && after.abs().compareTo(before.abs()) > 0) {
            throw new RefusedException(
                    "adding %d to a counter at %s would take it past 64 bits".formatted(amount, before));
        }
        BigInteger ourTotal = Leaves.totalOf(dot.actor(), row.entries());
        CausalContext ours = row.dots(entry -> entry.dot().actor().equals(dot.actor()));
        write(path, ours, Leaves.number(ourTotal.add(BigInteger.valueOf(amount))));
    }

    private void assign(Bytes path, Bytes assigned) {
        Row row = value.row(path);
        write(path, row.dots(entry -> true), Leaves.registerAfter(row.entries(), nowMicros, assigned));
    }

    private void switchFlag(Bytes path, boolean enable) {
        Row row = value.row(path);
        if (enable) {
            write(path, row.dots(entry -> true), Leaves.ENABLED);
            return;
        }
        // A disable leaves a dot too, as the field must exist afterwards, and keeps an enable that it has not seen.
        CausalContext drops =
                removable().union(row.dots(entry -> entry.payload().isEmpty()));
        boolean enabledByThisUpdate =
                row.entriesOutside(drops).stream().anyMatch(entry -> entry.dot().equals(dot));
        write(path, drops, enabledByThisUpdate ? Leaves.ENABLED : Bytes.EMPTY);
    }

    private void changeFields(Bytes path, Operation.Fields operation, int depth) {
        if (depth > Operation.MAX_DEPTH) throw RefusedException.tooDeep();
        overwrite(path, Bytes.EMPTY);
        for (Field field : operation.removes()) remove(path, mapField(field), Effect.Scope.SUBTREE);
        for (Operation.FieldUpdate update : operation.updates()) {
            Field field = mapField(update.field());
            update(Paths.child(path, field), field.kind(), update.operation(), depth + 1);
        }
    }

    private void changeMembers(Bytes path, Kind kind, Operation.Members operation) {
        overwrite(path, Bytes.EMPTY);
        Hll sketch = new Hll(hllPrecision);
        for (Operation.MemberChange change : operation.changes()) {
            Field member = Field.member(change.member());
            if (!change.add() && kind != Kind.SET)
                throw new RefusedException("nothing can be removed from a " + nameOf(kind));
            if (!change.add()) remove(path, member, Effect.Scope.ROW);
            else if (kind == Kind.HLL) sketch.add(change.member());
            else overwrite(Paths.child(path, member), Bytes.EMPTY);
        }
        sketch.forEachBlock((name, ranks) -> {
            Bytes block = Paths.child(path, Field.member(name));
            overwrite(block, Hll.highest(ranks, value.row(block).entries()));
        });
    }

    private void remove(Bytes parent, Field child, Effect.Scope scope) {
        Bytes path = Paths.child(parent, child);
        if (clientContext == null && !value.row(path).exists()) throw RefusedException.notPresent(child);
        perform(counted(new Effect(path, scope, removable(), null)));
    }

    /** Without a context, a remove takes all that this copy holds, even what the same update has just added. */
    private CausalContext removable() {
        return clientContext == null ? value.context() : clientContext;
    }

    private void overwrite(Bytes path, Bytes payload) {
        write(path, value.row(path).dots(entry -> true), payload);
    }

    private void write(Bytes path, CausalContext drops, Bytes payload) {
        perform(counted(new Effect(path, Effect.Scope.ROW, drops, payload)));
    }

    private Effect counted(Effect effect) {
        bytes += bytesOf(effect);
        checkLimits(effects.size(), bytes);
        return effect;
    }

    /** Refuses an update that was drafted in parts if it could not have been drafted whole. */
    public static void checkLimits(List<Effect> effects) {
        checkLimits(
                effects.size() - 1, effects.stream().mapToLong(Draft::bytesOf).sum());
    }

    private static void checkLimits(int effectsBeforeLast, long bytes) {
        if (effectsBeforeLast <= MAX_EFFECTS && bytes <= MAX_BYTES) return;
        throw new RefusedException("one update may change at most %d members and fields, and %d MB; split it up"
                .formatted(MAX_EFFECTS, MAX_BYTES >> 20));
    }

    private static long bytesOf(Effect effect) {
        return effect.path().length()
                + effect.drops().encodedBytes()
                + (effect.payload() == null ? 0 : effect.payload().length());
    }

    private void perform(Effect effect) {
        value.perform(dot, effect);
        effects.add(effect);
    }

    private static Field mapField(Field field) {
        if (field.kind().code() > Kind.MAP.code())
            throw new RefusedException("a map cannot hold a " + nameOf(field.kind()));
        return field;
    }

    static String nameOf(Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
