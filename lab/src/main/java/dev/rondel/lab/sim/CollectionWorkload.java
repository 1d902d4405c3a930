package dev.rondel.lab.sim;

import dev.rondel.crdt.Element;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Selection;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Each item is two rows, written by one update: two members of a set or, in a map, a member of a nested set and a
 * register. A read that shows one without the other has seen part of an update.
 */
final class CollectionWorkload extends ItemWorkload {
    private final Kind kind;
    private final String padding;

    /** A hashed map has its registers at the top, since only that level is dealt over the shards. */
    private final boolean isHashed;

    /** The padding, which each row carries, decides how soon the value goes by reference and overflows its log. */
    CollectionWorkload(Scenario run, Key key, Kind kind, int paddingBytes, boolean isHashed) {
        super(run, key);
        this.kind = kind;
        this.isHashed = isHashed;
        padding = "-".repeat(paddingBytes);
    }

    private List<String> rowsOf(String item) {
        return List.of(item + ".a" + padding, item + ".b" + padding);
    }

    @Override
    Pending<Bytes> add(SimClient client, String item) {
        List<String> rows = rowsOf(item);
        if (kind == Kind.SET) return client.update(key, kind, Ops.change(rows, List.of()));
        Operation.FieldUpdate register = Ops.at(rows.get(1), Kind.REGISTER, Ops.assign(item));
        return client.update(key, kind, withinOuter(Ops.fields(inner(Ops.add(rows.get(0))), register)));
    }

    private static Operation.FieldUpdate inner(Operation onSet) {
        return Ops.at("inner", Kind.MAP, Ops.fields(Ops.at("set", Kind.SET, onSet)));
    }

    private Operation withinOuter(Operation operation) {
        return isHashed ? operation : Ops.fields(Ops.at("outer", Kind.MAP, operation));
    }

    @Override
    void read(@Nullable Bytes atLeast, @Nullable String item, Consumer<Seen> then) {
        Selection selection = item == null || kind == Kind.MAP
                ? Selection.ALL
                : new Selection(
                        List.of(),
                        new Selection.Range(Bytes.utf8(item + "."), Bytes.utf8(item + "/"), run.chance(0.5), 10, null));
        run.send(client -> client.atLeast(atLeast).fetch(key, kind, selection), read -> {
            Set<String> items = itemsIn(read.elements());
            if (item != null) items.retainAll(Set.of(item));
            then.accept(new Seen(read.context(), items));
        });
    }

    @Override
    Set<String> itemsAt(SimNode replica) {
        List<Element> elements = new ArrayList<>();
        for (Key stored : storedKeys()) {
            SimNode holder =
                    stored.equals(key) ? replica : run.sim.primaries(stored).get(0);
            elements.addAll(holder.localValue(stored, kind).elements());
        }
        return itemsIn(elements);
    }

    private Set<String> itemsIn(List<Element> elements) {
        Map<String, Integer> rows = new TreeMap<>();
        for (Element element : elements) {
            String name = element.field().name().toUtf8();
            if (!element.field().kind().hasChildren())
                rows.merge(name.substring(0, name.indexOf('.')), 1, Integer::sum);
        }
        rows.forEach((item, count) -> Scenario.check(count == 2, () -> key + " shows part of " + item));
        return rows.keySet();
    }

    @Override
    void remove(Seen seen, boolean isWholeValue) {
        Operation operation = isWholeValue
                ? removeAll()
                : removeRows(rowsOf(seen.items().iterator().next()));
        removing(seen, client -> client.update(key, kind, operation, seen.context()), _ -> {});
    }

    private Operation removeAll() {
        return kind == Kind.MAP && !isHashed && run.chance(0.5)
                ? Ops.removeField("outer", Kind.MAP)
                : new Operation.Clear();
    }

    private Operation removeRows(List<String> rows) {
        if (kind == Kind.SET) return Ops.change(List.of(), rows);
        return withinOuter(new Operation.Fields(
                List.of(Ops.field(rows.get(1), Kind.REGISTER)), List.of(inner(Ops.remove(rows.get(0))))));
    }
}
