package dev.rondel.vnode.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.CausalContext;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Gets an update to the replica that will coordinate it: this node if it is a primary, or else the first that can be
 * reached. The next is tried only if nothing can have been applied, so one request makes at most one dot.
 */
final class Forward {
    private final Parts parts;
    private final Site site;
    private final ValueId id;
    private final Request.Writing request;
    private final Reply<CausalContext> reply;
    private final long deadline;

    Forward(Parts parts, ValueId id, Request.Writing request, Reply<CausalContext> reply) {
        this.parts = parts;
        this.site = parts.site();
        this.id = id;
        this.request = request;
        this.reply = reply;
        deadline = site.loop().nowMillis() + request.options().timeoutMillis();
    }

    void start() {
        Preference nodes = Preference.reachable(
                site, id, request.options().nVal(), request.options().sloppy());
        Failure impossible = Write.impossibleWith(nodes, request.options());
        if (impossible != null) {
            reply.failed(impossible);
            return;
        }
        Deque<NodeId> candidates = new ArrayDeque<>(nodes.nodes());
        boolean isFit =
                nodes.primaries().contains(site.self()) || nodes.primaries().isEmpty();
        if (isFit && candidates.remove(site.self())) candidates.push(site.self());
        // A primary that is filling would judge the update by a value that it may not have yet.
        for (NodeId primary : nodes.primaries()) {
            if (!site.isFilling(requireNonNull(candidates.peek()), id)) break;
            if (!site.isFilling(primary, id) && candidates.remove(primary)) candidates.push(primary);
        }
        tryNext(candidates);
    }

    private void tryNext(Deque<NodeId> candidates) {
        NodeId coordinator = candidates.pop();
        if (!coordinator.equals(site.self())) site.counts().add(Counts.Event.COORD_REDIRS);
        parts.calls().call(coordinator, id.partition(), request, deadline, Reply.of(reply::ok, failure -> {
            if (failure.reason() == Failure.Reason.UNAVAILABLE && !candidates.isEmpty()) tryNext(candidates);
            else reply.failed(failure);
        }));
    }
}
