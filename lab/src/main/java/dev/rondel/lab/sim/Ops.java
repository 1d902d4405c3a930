package dev.rondel.lab.sim;

import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.List;

/** Short ways to write operations on data types. */
public final class Ops {
    private Ops() {}

    public static Operation increment(long amount) {
        return new Operation.Increment(amount);
    }

    public static Operation assign(String value) {
        return new Operation.Assign(Bytes.utf8(value));
    }

    public static Operation add(String... members) {
        return change(List.of(members), List.of());
    }

    public static Operation remove(String... members) {
        return change(List.of(), List.of(members));
    }

    /** The removes, then the adds. */
    public static Operation change(List<String> adds, List<String> removes) {
        List<Operation.MemberChange> changes = new ArrayList<>();
        for (String member : removes) changes.add(new Operation.MemberChange(Bytes.utf8(member), false));
        for (String member : adds) changes.add(new Operation.MemberChange(Bytes.utf8(member), true));
        return new Operation.Members(changes);
    }

    public static Field field(String name, Kind kind) {
        return new Field(Bytes.utf8(name), kind);
    }

    public static Operation.FieldUpdate at(String name, Kind kind, Operation operation) {
        return new Operation.FieldUpdate(field(name, kind), operation);
    }

    public static Operation fields(Operation.FieldUpdate... updates) {
        return new Operation.Fields(List.of(), List.of(updates));
    }

    public static Operation removeField(String name, Kind kind) {
        return new Operation.Fields(List.of(field(name, kind)), List.of());
    }
}
