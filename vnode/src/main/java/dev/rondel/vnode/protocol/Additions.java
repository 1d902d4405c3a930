package dev.rondel.vnode.protocol;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Operation;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Joins the updates of a key that only add, and that come in one pass of the loop, into one update. A hot key then costs
 * one dot, one record and one message for many requests. No client can tell: none of them has been answered, so they
 * could as well have run back to back.
 */
final class Additions {
    /** For the updates that join the first. A larger one has little to gain, as most of its cost is its own. */
    private static final int MAX_JOINED_BYTES = 8 << 10;

    private final Executor loop;
    private final Consumer<PendingUpdate> start;
    private Map<Bytes, Deque<PendingUpdate>> gathered = new LinkedHashMap<>();

    Additions(Executor loop, Consumer<PendingUpdate> start) {
        this.loop = loop;
        this.start = start;
    }

    /** Starts the update: at once, or at the end of this pass if others may join it. */
    void add(PendingUpdate pending) {
        if (pending.update().context() != null || !pending.update().operation().onlyAdds()) {
            start.accept(pending);
            return;
        }
        if (gathered.isEmpty()) loop.execute(this::startAll);
        gathered.computeIfAbsent(pending.id().key(), _ -> new ArrayDeque<>(1)).add(pending);
    }

    private void startAll() {
        Map<Bytes, Deque<PendingUpdate>> due = gathered;
        gathered = new LinkedHashMap<>();
        for (Deque<PendingUpdate> queue : due.values()) {
            while (queue.size() > 1) startJoined(queue.remove().withFollowers(queue, MAX_JOINED_BYTES));
            queue.forEach(start);
        }
    }

    private void startJoined(List<PendingUpdate> batch) {
        PendingUpdate first = batch.getFirst();
        Operation joined = batch.size() == 1
                ? null
                : Operation.joined(
                        batch.stream().map(each -> each.update().operation()).toList());
        if (joined == null) {
            batch.forEach(start);
            return;
        }
        Reply<CausalContext> all = PendingUpdate.toAll(batch);
        Reply<CausalContext> reply = Reply.of(all::ok, failure -> {
            // Nothing was written, and some of them may pass alone.
            if (failure.reason() == Failure.Reason.REFUSED || failure.reason() == Failure.Reason.TOO_LARGE)
                batch.forEach(start);
            else all.failed(failure);
        });
        Update update = new Update(first.update().kind(), joined, null);
        start.accept(new PendingUpdate(first.id(), update, first.options(), first.deadline(), reply));
    }
}
