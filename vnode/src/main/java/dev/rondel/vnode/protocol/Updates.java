package dev.rondel.vnode.protocol;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Sees that each update which reaches this node gets its dot exactly once, whichever other node dies meanwhile.
 *
 * <p>A primary gives the dot itself. Any other node asks a primary for a draft, which that does not store, and then
 * delivers it. Both steps are safe to repeat at the next primary, as an update that was forwarded whole would not be.
 * The updates of a key that come while a draft is awaited go together, so a hot key is not held to one a round trip.
 */
final class Updates {

    private static final int MAX_BATCH_BYTES = 256 << 10;

    private final Parts parts;
    private final Site site;
    private final Additions additions;

    /** For each key with a draft awaited, the updates behind it. */
    private final Map<Bytes, Deque<PendingUpdate>> waiting = new LinkedHashMap<>();

    Updates(Parts parts) {
        this.parts = parts;
        site = parts.site();
        additions = new Additions(site.loop(), this::route);
    }

    void start(ValueId id, Update update, WriteOptions options, Reply<CausalContext> reply) {
        long deadline = site.loop().nowMillis() + options.timeoutMillis();
        additions.add(new PendingUpdate(id, update, options, deadline, reply));
    }

    private void route(PendingUpdate pending) {
        Forward forward = new Forward(parts, pending.id(), pending.options(), pending.deadline());
        Failure obstacle = forward.obstacle();
        if (obstacle != null) pending.reply().failed(obstacle);
        else if (forward.first().equals(site.self())) coordinate(pending);
        else forward(pending);
    }

    private void coordinate(PendingUpdate pending) {
        Request.Coordinate request = new Request.Coordinate(pending.id().key(), pending.update(), pending.options());
        Reply<CausalContext> stored = Reply.of(pending.reply()::ok, failure -> {
            if (failure.reason() == Failure.Reason.UNAVAILABLE) forward(pending);
            else pending.reply().failed(failure);
        });
        parts.calls().call(site.self(), pending.id().partition(), request, pending.deadline(), stored);
    }

    private void forward(PendingUpdate pending) {
        site.counts().add(Counts.Event.COORD_REDIRS);
        Bytes key = pending.id().key();
        boolean isFirst = !waiting.containsKey(key);
        waiting.computeIfAbsent(key, _ -> new ArrayDeque<>(1)).add(pending);
        if (isFirst) sendNext(key);
    }

    /** Sends on what waits behind a slow draft, as its deadline may be sooner than that draft's. */
    void tick() {
        for (Bytes key : List.copyOf(waiting.keySet())) sendNext(key);
    }

    private void sendNext(Bytes key) {
        for (Deque<PendingUpdate> queue = waiting.get(key); queue != null && !queue.isEmpty(); ) {
            PendingUpdate first = queue.remove();
            Forward forward = new Forward(parts, first.id(), first.options(), first.deadline());
            Failure obstacle = site.loop().nowMillis() > first.deadline()
                    ? Failure.of(Failure.Reason.TIMEOUT)
                    : forward.obstacle();
            if (obstacle == null) {
                // If this node is a candidate, it has failed already or stands in for a primary.
                forward.putLast(site.self());
                draft(forward, first.withFollowers(queue, MAX_BATCH_BYTES));
                return;
            }
            first.reply().failed(obstacle);
        }
        waiting.remove(key);
    }

    private void draft(Forward forward, List<PendingUpdate> batch) {
        PendingUpdate first = batch.getFirst();
        Bytes key = first.id().key();
        Consumer<Answers.Drafts> deliver = drafts -> {
            int count = drafts.deltas().size();
            if (count > 0)
                forward.deliver(
                        new Request.Deliver(key, drafts.round(), drafts.deltas(), first.options()),
                        PendingUpdate.toAll(batch.subList(0, count)));
            goOn(key, batch.subList(count, batch.size()));
        };
        Consumer<Failure> fail = failure -> {
            boolean concernsAll =
                    failure.reason() == Failure.Reason.OVERLOAD || failure.reason() == Failure.Reason.UNAVAILABLE;
            int count = concernsAll ? batch.size() : 1;
            PendingUpdate.toAll(batch.subList(0, count)).failed(failure);
            goOn(key, batch.subList(count, batch.size()));
        };
        forward.draft(
                new Request.Draft(key, batch.stream().map(PendingUpdate::update).toList()), Reply.of(deliver, fail));
    }

    private void goOn(Bytes key, List<PendingUpdate> undrafted) {
        undrafted.reversed().forEach(waiting.computeIfAbsent(key, _ -> new ArrayDeque<>())::push);
        sendNext(key);
    }
}
