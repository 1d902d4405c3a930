package dev.rondel.server.pb;

import static dev.rondel.server.pb.Wire.bytes;

import com.google.protobuf.ByteString;
import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Operation.FieldUpdate;
import dev.rondel.crdt.Operation.MemberChange;
import dev.rondel.pb.CounterOp;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.MapField;
import dev.rondel.pb.MapOp;
import dev.rondel.pb.MapUpdate;
import dev.rondel.pb.SetOp;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.Kinds;
import dev.rondel.server.service.RequestException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads data type operations from their messages. */
final class Operations {
    private Operations() {}

    static Kind kindOf(DtOp op) {
        List<Kind> kinds = new ArrayList<>(1);
        if (op.hasCounterOp()) kinds.add(Kind.COUNTER);
        if (op.hasSetOp()) kinds.add(Kind.SET);
        if (op.hasMapOp()) kinds.add(Kind.MAP);
        if (op.hasHllOp()) kinds.add(Kind.HLL);
        if (op.hasGsetOp()) kinds.add(Kind.GSET);
        if (kinds.size() == 1) return kinds.getFirst();
        throw RequestException.invalid("an update needs exactly one of counter_op, set_op, map_op, hll_op and gset_op");
    }

    static Operation read(DtOp op, Kind kind) {
        return switch (kind) {
            case COUNTER -> increment(op.getCounterOp());
            case SET -> members(op.getSetOp());
            case HLL -> members(op.getHllOp().getAddsList(), List.of());
            case GSET -> members(op.getGsetOp().getAddsList(), List.of());
            default -> fields(op.getMapOp(), 1);
        };
    }

    static Field field(MapField field) {
        Kind kind = switch (field.getType()) {
            case COUNTER -> Kind.COUNTER;
            case SET -> Kind.SET;
            case REGISTER -> Kind.REGISTER;
            case FLAG -> Kind.FLAG;
            case MAP -> Kind.MAP;
        };
        return new Field(bytes(field.getName()), kind);
    }

    static List<Field> fields(List<MapField> sent) {
        List<Field> fields = new ArrayList<>(sent.size());
        for (MapField field : sent) fields.add(field(field));
        return fields;
    }

    private static Operation fields(MapOp op, int depth) {
        if (depth > Operation.MAX_DEPTH) throw Errors.tooDeep();
        List<FieldUpdate> updates = new ArrayList<>(op.getUpdatesCount());
        for (MapUpdate update : op.getUpdatesList()) {
            Field field = field(update.getField());
            Operation operation = operation(update, depth);
            if (operation == null) {
                String kind = Kinds.word(field.kind());
                throw RequestException.invalid(
                        "the update of the %s '%s' has no %s_op".formatted(kind, field.name(), kind));
            }
            updates.add(new FieldUpdate(field, operation));
        }
        return new Operation.Fields(fields(op.getRemovesList()), updates);
    }

    private static @Nullable Operation operation(MapUpdate update, int depth) {
        return switch (update.getField().getType()) {
            case COUNTER -> update.hasCounterOp() ? increment(update.getCounterOp()) : null;
            case SET -> update.hasSetOp() ? members(update.getSetOp()) : null;
            case REGISTER -> update.hasRegisterOp() ? new Operation.Assign(bytes(update.getRegisterOp())) : null;
            case FLAG ->
                update.hasFlagOp() ? new Operation.Switch(update.getFlagOp() == MapUpdate.FlagOp.ENABLE) : null;
            case MAP -> update.hasMapOp() ? fields(update.getMapOp(), depth + 1) : null;
        };
    }

    private static Operation increment(CounterOp op) {
        return new Operation.Increment(op.hasIncrement() ? op.getIncrement() : 1);
    }

    private static Operation members(SetOp op) {
        return members(op.getAddsList(), op.getRemovesList());
    }

    private static Operation members(List<ByteString> adds, List<ByteString> removes) {
        List<MemberChange> changes = new ArrayList<>(adds.size() + removes.size());
        for (ByteString member : adds) changes.add(new MemberChange(bytes(member), true));
        for (ByteString member : removes) changes.add(new MemberChange(bytes(member), false));
        return new Operation.Members(changes);
    }
}
