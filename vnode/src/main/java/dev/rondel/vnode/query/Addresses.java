package dev.rondel.vnode.query;

import dev.rondel.config.Endpoint;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Gather;
import dev.rondel.vnode.local.Site;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The members' Protocol Buffers addresses. Each is asked for when first wanted and then kept for a while, so many
 * clients cost the cluster no more than one.
 */
final class Addresses {
    private static final long FRESH_MILLIS = 10_000;
    private static final long TIMEOUT_MILLIS = 500;

    private record Known(Endpoint address, long askAgainMillis) {}

    private final Site site;
    private final Calls<Queries> calls;
    private final Map<NodeId, Known> known = new HashMap<>();

    Addresses(Site site, Calls<Queries> calls) {
        this.site = site;
        this.calls = calls;
    }

    /** A member that does not answer keeps its last address, or is left out if it never gave one. */
    void find(Consumer<Map<NodeId, Endpoint>> then) {
        long now = site.loop().nowMillis();
        List<NodeId> members = site.cluster().state().ring().members();
        known.keySet().retainAll(members);
        Gather.<NodeId, Endpoint>some(
                members.stream().filter(node -> isWorthAsking(node, now)).toList(),
                (node, answer) -> calls.call(node, 0, new Inquiry.Address(), now + TIMEOUT_MILLIS, answer),
                (answers, failure) -> {
                    answers.forEach((node, address) -> known.put(node, new Known(address, now + FRESH_MILLIS)));
                    Map<NodeId, Endpoint> addresses = new HashMap<>();
                    known.forEach((node, entry) -> addresses.put(node, entry.address));
                    then.accept(addresses);
                });
    }

    private boolean isWorthAsking(NodeId node, long now) {
        Known entry = known.get(node);
        return (entry == null || entry.askAgainMillis <= now)
                && (node.equals(site.self()) || site.cluster().isReachable(node));
    }
}
