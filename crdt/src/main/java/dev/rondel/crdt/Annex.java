package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.crdt.rows.RowSource;
import java.util.function.Predicate;

/**
 * Named notes that a protocol keeps in a value, beside its data. They are rows like any other, so they are written
 * atomically with an update, and replicated, merged and repaired with it; but no selection reaches them.
 */
public final class Annex {
    /** Above the code of every {@link Kind}. */
    private static final int FIRST_CODE = 0x70;

    /** One write of a note. Until a later write's drop has arrived, a name may have several. */
    public record Note(Bytes name, Dot dot, Bytes payload) {}

    private final Bytes top;

    /** The number tells a value's annexes apart, and is part of the data format. */
    public Annex(int number) {
        top = Paths.ROOT.append(FIRST_CODE + number);
    }

    /** Whether the rows hold a live value of this kind, whatever notes they hold. */
    public static boolean holdsData(RowSource rows, Kind kind) {
        return rows.row(Paths.top(kind)) != null;
    }

    /** The effect, confined to the data if it would drop notes too. */
    public static Effect confined(Effect effect, Kind kind) {
        return effect.path().isEmpty()
                ? new Effect(Paths.top(kind), effect.scope(), effect.drops(), effect.payload())
                : effect;
    }

    public Effect write(Bytes name, CausalContext replaced, Bytes payload) {
        return new Effect(top.concat(name), Effect.Scope.ROW, replaced, payload);
    }

    public Effect drop(Note note) {
        return new Effect(top.concat(note.name), Effect.Scope.ROW, CausalContext.of(note.dot), null);
    }

    public boolean isEmpty(RowSource rows) {
        return rows.row(top) == null;
    }

    /** Visits the notes in order of their names, from one that is not empty on, while the visitor wants more. */
    public void scan(RowSource rows, Bytes from, Predicate<Note> visitor) {
        if (isEmpty(rows)) return;
        try (Cursor cursor = rows.scan(top.concat(from), top.prefixEnd(), false)) {
            while (cursor.next()) {
                for (Entry entry : Row.decode(cursor.value()).entries()) {
                    if (!visitor.test(new Note(cursor.key().from(1), entry.dot(), entry.payload()))) return;
                }
            }
        }
    }
}
