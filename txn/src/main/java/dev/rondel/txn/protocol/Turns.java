package dev.rondel.txn.protocol;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Lets the writes of one key through one at a time, in the order they came. */
final class Turns {
    /** About a second of commits. One hot key must not take all the requests that a node admits. */
    private static final int MAX_WAITING = 256;

    private final Executor loop;
    /** A key is here while one of its writes is running. */
    private final Map<Bytes, Deque<Runnable>> queues = new HashMap<>();

    Turns(Executor loop) {
        this.loop = loop;
    }

    <R> void take(Bytes key, Consumer<Reply<R>> work, Reply<R> reply) {
        Runnable run = () -> work.accept(Reply.of(
                result -> {
                    pass(key);
                    reply.ok(result);
                },
                failure -> {
                    pass(key);
                    reply.failed(failure);
                }));
        Deque<Runnable> queue = queues.putIfAbsent(key, new ArrayDeque<>(0));
        if (queue == null) run.run();
        else if (queue.size() < MAX_WAITING) queue.add(run);
        else loop.execute(() -> reply.failed(Failure.of(Failure.Reason.OVERLOAD)));
    }

    private void pass(Bytes key) {
        Runnable next = requireNonNull(queues.get(key)).poll();
        if (next == null) queues.remove(key);
        else loop.execute(next);
    }
}
