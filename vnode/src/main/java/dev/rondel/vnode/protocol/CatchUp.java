package dev.rondel.vnode.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.RefusedException;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.storage.Batch;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Done;
import dev.rondel.vnode.local.Copy;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.local.Staging;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.local.Values;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings the local copy of one value up to the copies it is offered, one at a time, by the cheapest means: nothing,
 * the rows that came with the offer, the missing deltas, or at last a merge of the source's whole state. Handoff, read
 * repair, anti-entropy and transfers all end here.
 */
final class CatchUp {
    private static final int MAX_WAITING = 1024;

    private record Task(Request.Offer offer, Reply<Done> reply) {}

    private final Parts parts;
    private final Values values;

    /** Renewed at each step, as the bucket's n_val may change meanwhile. */
    private ValueId id;

    private final Runnable whenIdle;

    /** The first is under way. */
    private final Deque<Task> tasks = new ArrayDeque<>();

    private @Nullable Staging staging;
    /** The export that the source keeps a snapshot open for. */
    private long session = Sessions.NONE;

    CatchUp(Parts parts, ValueId id, Runnable whenIdle) {
        this.parts = parts;
        this.values = parts.values();
        this.id = id;
        this.whenIdle = whenIdle;
    }

    void add(Request.Offer offer, Reply<Done> reply) {
        if (tasks.size() >= MAX_WAITING) {
            reply.failed(Failure.of(Failure.Reason.OVERLOAD));
            return;
        }
        tasks.add(new Task(offer, reply));
        parts.site().fence().repairBegins(id.key());
        if (tasks.size() == 1) begin();
    }

    private Request.Offer offer() {
        return tasks.element().offer;
    }

    /** Runs local work, then the step that it chooses. */
    private void step(Supplier<Runnable> work) {
        id = requireNonNull(parts.site().idOf(id.key()));
        parts.attempt(id, work, Reply.of(Runnable::run, this::fail));
    }

    private <R> void ask(Request<R> request, Function<R, Runnable> work) {
        parts.calls()
                .call(
                        offer().source(),
                        id.partition(),
                        request,
                        Reply.of(answer -> step(() -> work.apply(answer)), this::fail));
    }

    private void begin() {
        step(() -> {
            LocalValue value = values.open(id);
            Copy offered = offer().copy();
            if (!offered.addsTo(value.summary())) return this::succeed;
            if (offered.rows() != null) return mergeWhole(value, offered);
            return wantDeltas(value, Request.Want.SEARCH);
        });
    }

    private Runnable mergeWhole(LocalValue value, Copy theirs) {
        if (!theirs.context().covers(offer().copy().context())) throw sourceLostIt();
        if (!theirs.addsTo(value.summary())) return this::succeed;
        if (!value.isEmbedded()) return this::mergeState;
        values.merge(value, theirs);
        owe();
        return this::succeed;
    }

    private Runnable wantDeltas(LocalValue value, long from) {
        CausalContext missing = offer().copy().context().minus(value.summary().context());
        return () -> ask(new Request.Want(id.key(), missing, from), this::applyMissing);
    }

    private Runnable applyMissing(Answers.Missing missing) {
        if (missing.whole().isPresent())
            return mergeWhole(values.open(id), missing.whole().get());
        try {
            for (Bytes delta : missing.deltas()) {
                LocalValue value = values.open(id);
                if (value.kernel().apply(Delta.decode(delta))) values.commit(value, delta, new Batch());
            }
        } catch (RefusedException tooLargeForOneStep) {
            return this::mergeState;
        }
        owe();
        LocalValue value = values.open(id);
        if (!offer().copy().addsTo(value.summary())) return this::succeed;
        return missing.deltas().isEmpty() ? this::mergeState : wantDeltas(value, missing.next());
    }

    private void mergeState() {
        parts.site().counts().add(Counts.Event.STATE_MERGES);
        ask(new Request.Export(id.key(), Sessions.NONE), first -> {
            session = first.session();
            if (!first.context().covers(offer().copy().context())) throw sourceLostIt();
            staging = values.stage(id, first.context());
            return mergePage(first);
        });
    }

    private Runnable mergePage(Answers.Rows page) {
        session = page.session();
        requireNonNull(staging).offer(page.rows(), session == Sessions.NONE);
        return mergeMore();
    }

    /** One page at a time, and the next only once this one is durable: that is the throttle. */
    private Runnable mergeMore() {
        Staging merge = requireNonNull(staging);
        if (merge.step()) {
            staging = null;
            owe();
            return this::succeed;
        }
        return () -> parts.whenDurable(
                id,
                Reply.of(
                        durable -> {
                            if (merge.needsPage()) ask(new Request.Export(id.key(), session), this::mergePage);
                            else step(this::mergeMore);
                        },
                        this::fail));
    }

    /** The sender may drop its copy once this one is durable, so a node that is no keeper takes over the debt. */
    private void owe() {
        if (parts.site().isKeeper(id)) return;
        Batch batch = new Batch();
        parts.hints().add(batch, id.key(), parts.site().keepers(id));
        parts.site().store().write(batch);
    }

    private FailedException sourceLostIt() {
        return FailedException.unavailable(offer().source() + " no longer holds what it offered");
    }

    private void succeed() {
        end().ok(Done.DONE);
    }

    private void fail(Failure failure) {
        if (staging != null) staging.abandon();
        staging = null;
        if (session != Sessions.NONE) parts.calls().tell(offer().source(), id.partition(), new Request.Close(session));
        session = Sessions.NONE;
        boolean isRefusal = failure.reason() == Failure.Reason.REFUSED;
        end().failed(isRefusal ? Failure.of(Failure.Reason.UNAVAILABLE, failure.message()) : failure);
    }

    private Reply<Done> end() {
        Task ended = tasks.pop();
        if (tasks.isEmpty()) {
            parts.site().fence().repairEnds(id.key());
            whenIdle.run();
        } else parts.site().loop().execute(this::begin);
        return ended.reply;
    }
}
