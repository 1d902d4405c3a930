package dev.rondel.vnode.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.CausalContext;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The replicas that could coordinate a write, best first: this node if it is a primary, or else the first primary. */
final class Forward {
    private final Parts parts;
    private final Site site;
    private final ValueId id;
    private final long deadline;
    private final Deque<NodeId> candidates;
    private final @Nullable Failure obstacle;

    /** Whether the deltas may have taken effect, whatever the next candidate says. */
    private boolean isInDoubt;

    Forward(Parts parts, ValueId id, WriteOptions options, long deadline) {
        this.parts = parts;
        this.site = parts.site();
        this.id = id;
        this.deadline = deadline;
        Preference nodes = Preference.reachable(site, id, options.nVal(), options.sloppy());
        obstacle = Write.impossibleWith(nodes, options);
        candidates = new ArrayDeque<>(nodes.nodes());
        boolean isFit =
                nodes.primaries().contains(site.self()) || nodes.primaries().isEmpty();
        if (isFit && candidates.remove(site.self())) candidates.push(site.self());
        // A primary that is filling would judge the update by a value that it may not have yet.
        for (NodeId primary : nodes.primaries()) {
            if (!site.isFilling(first(), id)) break;
            if (!site.isFilling(primary, id) && candidates.remove(primary)) candidates.push(primary);
        }
    }

    void putLast(NodeId node) {
        if (candidates.remove(node)) candidates.add(node);
    }

    /** Why the write cannot succeed, if that is plain before anything is written. Then there may be no candidate. */
    @Nullable
    Failure obstacle() {
        return obstacle;
    }

    /** The candidate that is asked next, or that answered last. */
    NodeId first() {
        return requireNonNull(candidates.peek());
    }

    /** Has the first candidate that can do so draft the updates. A draft that never arrives is stored nowhere. */
    void draft(Request.Draft request, Reply<Answers.Drafts> reply) {
        parts.calls().call(first(), id.partition(), request, deadline, Reply.of(reply::ok, failure -> {
            if (isSilent(failure) && moveOn()) draft(request, reply);
            else reply.failed(failure);
        }));
    }

    /** Has the first candidate that can do so store and replicate the deltas, which does no harm if several do. */
    void deliver(Request.Deliver request, Reply<CausalContext> reply) {
        parts.calls().call(first(), id.partition(), request, deadline, Reply.of(reply::ok, failure -> {
            // Only the fence refuses a delta, as one that may have been stored, deleted and reaped.
            boolean isTooOld = failure.reason() == Failure.Reason.REFUSED;
            isInDoubt |= isTooOld || failure.reason() == Failure.Reason.TIMEOUT;
            boolean wasTurnedAway = isTooOld || isSilent(failure) || failure.reason() == Failure.Reason.OVERLOAD;
            if (wasTurnedAway && moveOn()) deliver(request, reply);
            else reply.failed(wasTurnedAway && isInDoubt ? Failure.of(Failure.Reason.TIMEOUT) : failure);
        }));
    }

    private static boolean isSilent(Failure failure) {
        return failure.reason() == Failure.Reason.UNAVAILABLE || failure.reason() == Failure.Reason.TIMEOUT;
    }

    private boolean moveOn() {
        if (candidates.size() == 1 || site.loop().nowMillis() >= deadline) return false;
        candidates.pop();
        return true;
    }
}
