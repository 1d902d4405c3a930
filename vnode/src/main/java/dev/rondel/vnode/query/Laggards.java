package dev.rondel.vnode.query;

import dev.rondel.ring.Cluster;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.local.Hints;
import dev.rondel.vnode.local.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Knows which nodes are still owed writes that they missed or lost to damage, so that queries can ask other replicas. */
final class Laggards implements Cluster.Listener {
    private static final long REPORT_MILLIS = 500;
    private static final long BELIEVED_MILLIS = 3 * REPORT_MILLIS;

    private final Site site;
    private final Hints hints;
    private final BooleanSupplier isMending;
    private final Calls<Queries> calls;
    private final Map<NodeId, Long> behindUntil = new HashMap<>();

    Laggards(Site site, Hints hints, BooleanSupplier isMending, Calls<Queries> calls) {
        this.site = site;
        this.hints = hints;
        this.isMending = isMending;
        this.calls = calls;
        site.cluster().subscribe(this);
        site.loop().every(REPORT_MILLIS, this::report);
    }

    boolean includes(NodeId node) {
        return site.loop().nowMillis() < behindUntil.getOrDefault(node, Long.MIN_VALUE);
    }

    void reported(List<NodeId> nodes) {
        for (NodeId node : nodes) behindUntil.put(node, site.loop().nowMillis() + BELIEVED_MILLIS);
    }

    @Override
    public void reachabilityChanged(NodeId node) {
        if (site.cluster().isReachable(node)) report();
    }

    private void report() {
        List<NodeId> owed = new ArrayList<>(hints.targets());
        owed.removeIf(node -> !site.cluster().isReachable(node));
        if (isMending.getAsBoolean()) owed.add(site.self());
        if (owed.isEmpty()) return;
        for (Member member : site.cluster().state().members()) {
            if (site.cluster().isReachable(member.node())) calls.tell(member.node(), 0, new Inquiry.Owed(owed));
        }
    }
}
