package dev.rondel.vnode.protocol;

import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The nodes that a request goes to: the primaries that can be used, and for each that cannot, the next usable node on
 * the partition's list.
 *
 * @param n how many primaries there are: n_val, or all members of a smaller cluster
 * @param missing the primaries that cannot be used; the first of them have stand-ins, in the same order
 */
record Preference(int n, List<NodeId> primaries, List<NodeId> standIns, List<NodeId> missing) {
    static Preference of(Site site, ValueId id, int nVal, boolean sloppy, Predicate<NodeId> usable) {
        Ring ring = site.cluster().state().ring();
        List<NodeId> first = ring.primaries(id.partition(), nVal);
        int n = first.size();
        int leading = 0;
        while (leading < n && usable.test(first.get(leading))) leading++;
        if (leading == n) return new Preference(n, first, List.of(), List.of());
        List<NodeId> all = ring.preferenceList(id.partition());
        List<NodeId> primaries = new ArrayList<>(n);
        List<NodeId> missing = new ArrayList<>(0);
        for (int i = 0; i < n; i++) (usable.test(all.get(i)) ? primaries : missing).add(all.get(i));
        List<NodeId> standIns = new ArrayList<>(0);
        for (int i = n; sloppy && i < all.size() && standIns.size() < missing.size(); i++) {
            if (usable.test(all.get(i))) standIns.add(all.get(i));
        }
        return new Preference(n, primaries, standIns, missing);
    }

    static Preference reachable(Site site, ValueId id, int nVal, boolean sloppy) {
        return of(site, id, nVal, sloppy, site.cluster()::isReachable);
    }

    int size() {
        return primaries.size() + standIns.size();
    }

    /** The primaries, then the stand-ins. */
    List<NodeId> nodes() {
        if (standIns.isEmpty()) return primaries;
        return Stream.concat(primaries.stream(), standIns.stream()).toList();
    }

    /** The primary that the node stands in for, if it does. */
    List<NodeId> owedBy(NodeId node) {
        int at = standIns.indexOf(node);
        return at < 0 ? List.of() : List.of(missing.get(at));
    }

    /** The missing primaries that no spare node stands in for. */
    List<NodeId> uncovered() {
        return missing.isEmpty() ? missing : missing.subList(standIns.size(), missing.size());
    }

    /** A quorum can never be more than the number of primaries. */
    int cap(int quorum) {
        return Math.min(quorum, n);
    }
}
