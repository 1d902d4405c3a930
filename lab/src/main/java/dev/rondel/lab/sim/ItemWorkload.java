package dev.rondel.lab.sim;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Key;
import java.util.HashSet;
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
    private final Set<String> attempted = new HashSet<>();
    private final Set<String> acknowledged = new TreeSet<>();
    private final Set<String> maybeRemoved = new HashSet<>();
    private final Set<String> removed = new HashSet<>();

    /** What was last emptied. Its context comes to name dots that have been reaped. */
    private @Nullable Seen emptied;

    ItemWorkload(Scenario run, Key key) {
        this.run = run;
        this.key = key;
    }

    abstract Pending<Bytes> add(SimClient client, String item);

    /** Reads the whole value or, if an item is named, at least that. It fails if it sees part of an update. */
    abstract void read(@Nullable Bytes atLeast, @Nullable String item, Consumer<Seen> then);

    abstract Set<String> itemsAt(SimNode replica);

    /** Removes all that was seen, by {@link #removing}. */
    abstract void remove(Seen seen, boolean isWholeValue);

    @Override
    public Key key() {
        return key;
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
        Set<String> due = run.readsSeeAllAcknowledged() ? new TreeSet<>(acknowledged) : Set.of();
        Set<String> gone = run.readsSeeAllAcknowledged() ? new HashSet<>(removed) : Set.of();
        read(null, null, seen -> {
            check(due, seen.items);
            checkGone(gone, seen.items);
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
    public void checkFinal(SimNode replica) {
        Set<String> items = itemsAt(replica);
        check(acknowledged, items);
        checkGone(removed, items);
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
