package dev.rondel.lab.soak;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Judges the reads of one key, to which clients add numbered items and from which they remove items that they have read.
 *
 * <p>An acknowledged write <em>binds</em> strict reads at once if it was strict too, since their quorums of primaries
 * meet. A sloppy one binds them once the cluster has settled. A write with no answer never binds, and may show at any time.
 */
final class Items {
    /** The horizon of a read that may miss any write. */
    static final long NOTHING = 0;

    private final Map<Integer, Long> dueSince = new HashMap<>();
    private final Map<Integer, Long> goneSince = new HashMap<>();
    private final Set<Integer> maybeRemoved = new HashSet<>();
    private final List<Runnable> unsettled = new ArrayList<>();
    private int sent;
    private long now = NOTHING;
    private long settledAt = NOTHING;

    synchronized int next() {
        return sent++;
    }

    synchronized void added(int item, boolean isStrict) {
        bind(isStrict, () -> {
            if (!maybeRemoved.contains(item)) dueSince.put(item, ++now);
        });
    }

    /** Comes before the request is sent. */
    synchronized void removing(Collection<Integer> items) {
        maybeRemoved.addAll(items);
        items.forEach(dueSince::remove);
    }

    synchronized void removed(Collection<Integer> items, boolean isStrict) {
        bind(isStrict, () -> items.forEach(item -> goneSince.putIfAbsent(item, ++now)));
    }

    /** Every acknowledged write has reached its primaries. */
    synchronized void settle() {
        unsettled.forEach(Runnable::run);
        unsettled.clear();
        settledAt = now;
    }

    /** The horizon of a strict read that begins now. */
    synchronized long now() {
        return now;
    }

    /** The horizon of a read at any one primary. */
    synchronized long settledAt() {
        return settledAt;
    }

    /** Judges a read that must show every write that was binding at the horizon. */
    synchronized void check(long horizon, Set<Integer> shown) {
        for (int item : shown) {
            if (item >= sent) throw new Violation("item %d was never sent".formatted(item));
            if (goneSince.getOrDefault(item, Long.MAX_VALUE) <= horizon)
                throw new Violation("item %d came back after its removal, in %s".formatted(item, shown));
        }
        dueSince.forEach((item, since) -> {
            if (since <= horizon && !shown.contains(item))
                throw new Violation("item %d was acknowledged, and is missing from %s".formatted(item, shown));
        });
    }

    private void bind(boolean isStrict, Runnable binding) {
        if (isStrict) binding.run();
        else unsettled.add(binding);
    }
}
