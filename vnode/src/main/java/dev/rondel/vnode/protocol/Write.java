package dev.rondel.vnode.protocol;

import dev.rondel.crdt.Actor;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.Effect;
import dev.rondel.crdt.Summary;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.storage.Batch;
import dev.rondel.storage.WriteRefusedException;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.Roll.State;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One update, from the replica that gives it its dot until every node it went to has answered.
 *
 * <p>The delta is sent on before the local fsync, which is safe because a restart changes the actor. Every keeper ends
 * up with the delta or with a durable hint on some node that has it.
 */
final class Write {
    /** After this a silent replica is hinted and a spare node tried, though its answer still counts. */
    private static final long PATIENCE_MILLIS = 1_000;

    private static final int BYTES_PER_EXTRA_MILLI = 10_000;

    private static final Logger LOG = LoggerFactory.getLogger(Write.class);

    private final Parts parts;
    private final Site site;
    private final ValueId id;
    private final WriteOptions options;
    private final Bytes delta;
    private final CausalContext context;
    private final long deadline;
    private final long round;
    private final Roll replicas = new Roll();
    private final List<NodeId> hinted;

    /** Null once the client has its answer. */
    private @Nullable Reply<CausalContext> reply;

    private @Nullable Failure lastFailure;

    private Write(Parts parts, LocalValue value, WriteOptions options, long round, Bytes delta, List<NodeId> hinted) {
        this.parts = parts;
        this.site = parts.site();
        this.id = value.id();
        this.options = options;
        this.delta = delta;
        this.context = value.kernel().context();
        this.hinted = new ArrayList<>(hinted);
        deadline = site.loop().nowMillis() + options.timeoutMillis();
        this.round = round;
    }

    /** Why the write cannot succeed with these nodes, if that is plain before anything is written. */
    static @Nullable Failure impossibleWith(Preference nodes, WriteOptions options) {
        int pw = nodes.cap(options.pw());
        if (nodes.primaries().size() < pw)
            return Failure.of(
                    Failure.Reason.PW_UNSATISFIED, pw, nodes.primaries().size());
        if (nodes.size() == 0) return Failure.of(Failure.Reason.ALL_NODES_DOWN);
        int w = nodes.cap(Math.max(options.w(), options.dw()));
        if (!options.sloppy() && nodes.size() < w)
            return Failure.of(Failure.Reason.INSUFFICIENT_VNODES, w, nodes.size());
        if (nodes.size() >= options.nodeConfirms()) return null;
        return Failure.of(Failure.Reason.NODE_CONFIRMS_UNSATISFIED, options.nodeConfirms(), nodes.size());
    }

    /** Gives the update its dot and stores it here, in one record with the hints for keepers known to be away. */
    static Write applyLocally(Parts parts, ValueId id, Request.Coordinate request) {
        Drafting drafting = new Drafting(parts, id);
        Bytes delta = drafting.draft(request.update());
        return store(
                parts, drafting.value, request.options(), parts.site().fence().round(), delta, true);
    }

    /** The same for a ready delta, which this node may have applied before. */
    static Write applyLocally(Parts parts, ValueId id, Request.Deliver request, Bytes delta) {
        parts.shedIfDiskLags();
        if (!parts.loans().vouchesFor(id.key(), Delta.dotOf(delta))) parts.checkFence(id, request.round());
        LocalValue value = parts.values().open(id);
        boolean isNew = value.kernel().applyAtAnyCost(Delta.decode(delta));
        parts.loans().applied(value);
        return store(parts, value, request.options(), request.round(), delta, isNew);
    }

    /** The same for effects, which get a dot of this node's. */
    static Write applyLocally(Parts parts, ValueId id, WriteOptions options, List<Effect> effects) {
        parts.shedIfDiskLags();
        LocalValue value = parts.values().open(id);
        Actor actor = parts.values().authors().actorFor(value);
        Delta delta = new Delta(value.summary().context().next(actor), effects);
        value.kernel().applyAtAnyCost(delta);
        return store(parts, value, options, parts.site().fence().round(), delta.encode(), true);
    }

    private static Write store(
            Parts parts, LocalValue value, WriteOptions options, long round, Bytes delta, boolean isNew) {
        ValueId id = value.id();
        List<NodeId> owed = owedByCoordinator(parts.site(), id, options);
        Batch batch = new Batch();
        parts.hints().add(batch, id.key(), owed);
        if (isNew) parts.values().commit(value, delta, batch);
        else if (!batch.isEmpty()) parts.site().store().write(batch);
        return new Write(parts, value, options, round, delta, owed);
    }

    /** How long a node may take to answer for a delta of this size. */
    static long patienceMillis(long bytes) {
        return PATIENCE_MILLIS + bytes / BYTES_PER_EXTRA_MILLI;
    }

    private static List<NodeId> owedByCoordinator(Site site, ValueId id, WriteOptions options) {
        // A write that a change of n_val overtook would leave out the new primaries, whose transfers may be over.
        if (!site.isKeeper(id) || options.bucketNVal() != id.props().nVal()) return site.keepers(id);
        Preference nodes = Preference.reachable(site, id, options.nVal(), options.sloppy());
        List<NodeId> owed = new ArrayList<>(nodes.uncovered());
        owed.addAll(nodes.owedBy(site.self()));
        for (NodeId next : site.nextPrimaries(id)) if (!site.cluster().isReachable(next)) owed.add(next);
        return owed;
    }

    void replicate(Reply<CausalContext> client) {
        reply = client;
        replicas.put(site.self(), State.ASKED);
        parts.whenDurable(id, parts.calls().expect(Done.CODEC, deadline, new Answer(site.self(), List.of(), false)));
        advance();
    }

    /** Judges by the ring and the reachable nodes as they are now, which may have changed since the last answer. */
    private void advance() {
        Reply<CausalContext> client = reply;
        if (client == null) return;
        Preference nodes = Preference.of(site, id, options.nVal(), options.sloppy(), this::isUsable);
        List<NodeId> next = site.nextPrimaries(id);
        if (site.loop().nowMillis() < deadline) {
            for (NodeId node : nodes.nodes()) if (!replicas.has(node)) send(node, nodes.owedBy(node));
            for (NodeId node : next) if (!replicas.has(node) && isUsable(node)) send(node, List.of());
        }
        Failure shortfall = shortfall(nodes, next);
        if (shortfall != null && replicas.awaitsAny()) return;
        reply = null;
        hintThoseLeftOut();
        if (shortfall == null) client.ok(context);
        else client.failed(lastFailure != null ? lastFailure : shortfall);
    }

    private boolean isUsable(NodeId node) {
        return switch (replicas.get(node)) {
            case UNASKED -> site.cluster().isReachable(node);
            case ASKED, STORED -> true;
            case LATE, FAILED -> false;
        };
    }

    /** Whether the node counts among "all that are reachable", at which a sloppy quorum is capped. */
    private boolean isThere(NodeId node) {
        return replicas.get(node) == State.STORED || site.cluster().isReachable(node);
    }

    private @Nullable Failure shortfall(Preference nodes, List<NodeId> next) {
        int dw = nodes.cap(Math.max(1, Math.max(options.w(), options.dw())));
        int onPrimaries = replicas.countStored(nodes.primaries());
        int stored = onPrimaries + replicas.countStored(nodes.standIns());
        if (onPrimaries < nodes.cap(options.pw()))
            return Failure.of(Failure.Reason.PW_UNSATISFIED, nodes.cap(options.pw()), onPrimaries);
        if (stored < options.nodeConfirms())
            return Failure.of(Failure.Reason.NODE_CONFIRMS_UNSATISFIED, options.nodeConfirms(), stored);
        boolean enough = stored >= dw
                || (options.sloppy()
                        && stored > 0
                        && stored
                                >= Preference.of(site, id, options.nVal(), true, this::isThere)
                                        .size());
        // The next ring may take over at any moment, and its read quorums must then meet this write.
        boolean enoughNext = next.isEmpty()
                || replicas.countStored(next)
                        >= Math.min(dw, next.stream().filter(this::isThere).count());
        return enough && enoughNext
                ? null
                : Failure.of(Failure.Reason.DW_UNSATISFIED, dw, enough ? replicas.countStored(next) : stored);
    }

    private void send(NodeId node, List<NodeId> owedTo) {
        replicas.put(node, State.ASKED);
        hinted.addAll(owedTo);
        Request.Replicate request = new Request.Replicate(id.key(), site.ringVersion(), round, owedTo, delta);
        parts.calls().call(node, id.partition(), request, deadline, new Answer(node, owedTo, true));
    }

    /** Has a replica that refused the delta fetch the update from what this node holds now, if it still does. */
    private void offer(NodeId node, List<NodeId> owedTo) {
        Summary update =
                new Summary(CausalContext.of(Delta.dotOf(delta)), Summary.EMPTY.tally(), 0, CausalContext.EMPTY);
        Request.Offer offer = new Request.Offer(id.key(), site.self(), true, new Copy(update, null));
        parts.calls().call(node, id.partition(), offer, deadline, new Answer(node, owedTo, false));
    }

    /** Covers a primary that went away between the local write and now, and so was never asked. */
    private void hintThoseLeftOut() {
        if (options.nVal() < id.props().nVal()) return;
        for (NodeId node : site.keepers(id)) if (!replicas.has(node) && !hinted.contains(node)) hint(List.of(node));
    }

    private void hint(List<NodeId> nodes) {
        Batch batch = new Batch();
        parts.hints().add(batch, id.key(), nodes);
        try {
            if (!batch.isEmpty()) site.store().write(batch);
        } catch (WriteRefusedException refusal) {
            LOG.debug("No hint for {}; anti-entropy will repair {}", nodes, id.key(), refusal);
        }
    }

    private final class Answer implements Calls.Impatient<Done> {
        private final NodeId node;
        private final List<NodeId> owedTo;
        private final boolean wasSentDelta;

        Answer(NodeId node, List<NodeId> owedTo, boolean wasSentDelta) {
            this.wasSentDelta = wasSentDelta;
            this.node = node;
            this.owedTo = owedTo;
        }

        @Override
        public long patienceMillis() {
            return Write.patienceMillis(delta.length());
        }

        @Override
        public void ok(Done done) {
            replicas.put(node, State.STORED);
            advance();
        }

        @Override
        public void late() {
            giveUp(State.LATE);
            advance();
        }

        @Override
        public void failed(Failure failure) {
            if (failure.reason() == Failure.Reason.REFUSED && wasSentDelta) {
                offer(node, owedTo);
                return;
            }
            giveUp(State.FAILED);
            boolean linkDropped = !site.cluster().isReachable(node);
            // A delta is safe to send again, should the node come back while this write still needs it.
            if (linkDropped) replicas.put(node, State.UNASKED);
            // A replica's overload is not passed on: to a client that word means that nothing was written.
            else if (failure.reason() == Failure.Reason.TIMEOUT) lastFailure = failure;
            advance();
        }

        private void giveUp(State state) {
            if (replicas.put(node, state) == State.LATE) return;
            hinted.add(node);
            hint(owedTo.isEmpty() ? List.of(node) : owedTo);
        }
    }
}
