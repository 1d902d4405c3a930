package dev.rondel.lab.fuzz;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.DotKernel;
import dev.rondel.crdt.Draft;
import dev.rondel.crdt.Element;
import dev.rondel.crdt.Field;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.Traversal;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.vnode.Content;
import dev.rondel.vnode.local.Copy;
import java.util.ArrayList;
import java.util.List;

/** A stored value's rows and a delta for them. The value is read, takes the delta and an update, and is read again. */
final class ValueTarget implements Target {
    private static final List<Kind> KINDS = List.of(Kind.OBJECT, Kind.COUNTER, Kind.SET, Kind.GSET, Kind.HLL, Kind.MAP);
    private static final Bytes A = Bytes.utf8("a");
    private static final int HLL_PRECISION = 8;

    @Override
    public List<Bytes> seeds() {
        List<Bytes> seeds = new ArrayList<>();
        for (Kind kind : KINDS) {
            for (Operation later : List.of(operation(kind), new Operation.Clear())) {
                DotKernel ours = DotKernel.empty();
                DotKernel theirs = DotKernel.empty();
                theirs.apply(draft(ours, 1, kind, operation(kind)));
                // Never delivered, so that the later delta's drops must wait.
                draft(theirs, 2, kind, operation(kind));
                Encoder rows = new Encoder();
                try (Cursor cursor = ours.rows().scan(Bytes.EMPTY, Bytes.EMPTY.append(0xff), false)) {
                    while (cursor.next()) rows.bytes(cursor.key()).bytes(cursor.value());
                }
                Encoder seed = new Encoder().u8(KINDS.indexOf(kind));
                new Copy(ours.summary(), rows.toBytes()).encode(seed);
                seeds.add(seed.raw(draft(theirs, 3, kind, later).encode()).toBytes());
            }
        }
        return seeds;
    }

    @Override
    public boolean accepts(Bytes input) {
        try {
            Decoder in = new Decoder(input);
            Kind kind = in.oneOf(KINDS);
            Copy copy = Copy.decode(in);
            DotKernel value = copy.rows() == null ? DotKernel.empty() : copy.open();
            read(value, kind);
            value.apply(Delta.decode(in.rest()));
            draft(value, 1, kind, operation(kind));
            read(value, kind);
            return true;
        } catch (MalformedException | RefusedException refused) {
            return false;
        }
    }

    private static void read(DotKernel value, Kind kind) {
        if (kind == Kind.OBJECT) {
            value.siblings().forEach(sibling -> Content.decode(sibling.payload()));
            return;
        }
        Selection reversed = new Selection(List.of(), new Selection.Range(null, null, true, 2, null));
        for (Selection selection :
                kind == Kind.COUNTER || kind == Kind.HLL ? List.of(Selection.ALL) : List.of(Selection.ALL, reversed)) {
            Traversal traversal = new Traversal(value.rows(), kind, selection);
            while (!traversal.isDone()) {
                for (Element element : traversal.next(64)) if (element.field().kind() == Kind.COUNTER) element.number();
            }
        }
    }

    private static Delta draft(DotKernel value, int process, Kind kind, Operation operation) {
        return Draft.apply(value, new Actor(process, 0), new Update(kind, operation, null), process, HLL_PRECISION);
    }

    private static Operation operation(Kind kind) {
        return switch (kind) {
            case OBJECT -> new Operation.Write(Content.tombstone(1).encode(), false);
            case COUNTER -> new Operation.Increment(3);
            case REGISTER -> new Operation.Assign(A);
            case FLAG -> new Operation.Switch(true);
            case MAP ->
                new Operation.Fields(
                        List.of(),
                        List.of(
                                field(Kind.COUNTER),
                                field(Kind.REGISTER),
                                field(Kind.FLAG),
                                new Operation.FieldUpdate(
                                        new Field(A, Kind.MAP),
                                        new Operation.Fields(List.of(), List.of(field(Kind.SET))))));
            default -> new Operation.Members(List.of(new Operation.MemberChange(A, true)));
        };
    }

    private static Operation.FieldUpdate field(Kind kind) {
        return new Operation.FieldUpdate(new Field(A, kind), operation(kind));
    }
}
