package dev.rondel.lab.sim;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Adds items that are each unique, and removes some that a read has shown, with that read's context. So whatever the
 * order of events, an acknowledged item is there unless its removal was attempted, and is gone once that is acknowledged.
 */
abstract class ItemWorkload implements Workload {
    /** What one read showed. */
    record Seen(@Nullable Bytes context, Set<String> items) {}

    final Scenario run;
    final Key key;
    private final List<Key> storedKeys;
    private final Set<String> attempted = new HashSet<>();
    private final Set<String> acknowledged = new TreeSet<>();
    private final Set<String> maybeRemoved = new HashSet<>();
    private final Set<String> removed = new HashSet<>();

    /** What was last emptied. Its context comes to name dots that have been reaped. */
    private @Nullable Seen emptied;

    ItemWorkload(Scenario run, Key key) {
        this.run = run;
        this.key = key;
        storedKeys = run.sim.storedKeys(key);
    }

    abstract Pending<Bytes> add(SimClient client, String item);

    /** Reads the whole value or, if an item is named, at least that. It fails if it sees part of an update. */
    abstract void read(@Nullable Bytes atLeast, @Nullable String item, Consumer<Seen> then);

    abstract Set<String> itemsAt(SimNode replica);

    /** Checks what queries show of the key, given its items. */
    void checkQueries(Set<String> items) {
        if (items.isEmpty()) return;
        List<String> listed = run.insist(node -> node.client().keys(key.bucket(), 10));
        Scenario.check(listed.equals(List.of(key.name().toUtf8())), () -> key + " is listed as " + listed);
    }

    /** Removes all that was seen, by {@link #removing}. */
    abstract void remove(Seen seen, boolean isWholeValue);

    @Override
    public List<Key> storedKeys() {
        return storedKeys;
    }

    @Override
    public void step() {
        if (run.chance(0.7)) {
            String item = newItem();
            run.send(client -> add(client, item), context -> added(item, context));
            return;
        }
        if (emptied != null && run.chance(0.1)) {
            remove(emptied, emptied.items.size() != 1 || run.chance(0.5));
            return;
        }
        Set<String> due = new TreeSet<>(acknowledged);
        Set<String> gone = new HashSet<>(removed);
        read(null, null, seen -> {
            check(run.readsSeeAllAcknowledged() ? due : Set.of(), seen.items);
            if (run.readsSeeAllAcknowledged()) checkGone(gone, seen.items);
            if (seen.context != null && run.removesNow()) remove(seen, true);
        });
    }

    @Override
    public void empty() {
        read(null, null, seen -> {
            if (seen.context == null) return;
            emptied = seen;
            remove(seen, true);
        });
    }

    String newItem() {
        String item = "i" + attempted.size();
        attempted.add(item);
        return item;
    }

    void added(String item, Bytes context) {
        acknowledged.add(item);
        if (!run.chance(0.4)) return;
        read(context, item, seen -> {
            check(Set.of(item), seen.items);
            if (!seen.items.isEmpty() && run.chance(0.3)) remove(seen, false);
        });
    }

    void removing(Seen seen, Function<SimClient, Pending<Bytes>> request, Consumer<Bytes> then) {
        maybeRemoved.addAll(seen.items);
        run.send(request, context -> {
            removed.addAll(seen.items);
            then.accept(context);
        });
    }

    @Override
    public void checkFinal() {
        Set<String> items = Set.of();
        for (SimNode replica : run.sim.primaries(key)) {
            items = itemsAt(replica);
            check(acknowledged, items);
            checkGone(removed, items);
        }
        checkQueries(items);
    }

    private void checkGone(Set<String> gone, Set<String> items) {
        for (String item : items) Scenario.check(!gone.contains(item), () -> item + " came back to " + key);
    }

    private void check(Set<String> due, Set<String> items) {
        for (String item : items) Scenario.check(attempted.contains(item), () -> item + " was never put in " + key);
        for (String item : due)
            Scenario.check(items.contains(item) || maybeRemoved.contains(item), () -> item + " is missing from " + key);
    }
}
