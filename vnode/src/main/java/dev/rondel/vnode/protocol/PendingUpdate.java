package dev.rondel.vnode.protocol;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Update;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.WriteOptions;
import dev.rondel.vnode.local.ValueId;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** An update that has yet to get its dot. */
record PendingUpdate(ValueId id, Update update, WriteOptions options, long deadline, Reply<CausalContext> reply) {
    private static final int MAX_BATCH = 256;

    /**
     * This update, and those that can go with it, which are taken from the head of the queue. With equal options they have
     * the same candidates, and this one has the soonest deadline.
     */
    List<PendingUpdate> withFollowers(Deque<PendingUpdate> queue, int maxBytes) {
        List<PendingUpdate> batch = new ArrayList<>(List.of(this));
        Encoder sizes = new Encoder();
        while (batch.size() < MAX_BATCH
                && !queue.isEmpty()
                && queue.element().options.equals(options)) {
            queue.element().update.encode(sizes);
            if (sizes.size() > maxBytes) break;
            batch.add(queue.remove());
        }
        return batch;
    }

    static Reply<CausalContext> toAll(List<PendingUpdate> updates) {
        return Reply.of(
                context -> updates.forEach(each -> each.reply.ok(context)),
                failure -> updates.forEach(each -> each.reply.failed(failure)));
    }
}
