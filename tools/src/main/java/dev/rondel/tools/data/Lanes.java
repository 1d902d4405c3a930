package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.RondelException;
import dev.rondel.config.Words;
import dev.rondel.tools.CommandFailure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Works on several keys at once. Work on one key keeps its order, and all results are taken in the order given. */
final class Lanes<R> implements AutoCloseable {
    private static final int WIDTH = 32;
    private static final long BUDGET_BYTES = 16 << 20;

    private record Running<R>(CompletableFuture<R> result, long bytes) {}

    private final List<ExecutorService> lanes =
            Stream.generate(Executors::newSingleThreadExecutor).limit(WIDTH).toList();
    private final Deque<Running<R>> running = new ArrayDeque<>();
    private final Consumer<R> taker;
    private volatile long expectedBytes = BUDGET_BYTES;
    private long runningBytes;

    /** {@code taker} runs on the caller's thread. */
    Lanes(Consumer<R> taker) {
        this.taker = taker;
    }

    /** Takes further work to be as large as this item. The larger it is, the less runs at once. */
    void expectLike(Item item) {
        expectedBytes = item.bytes();
    }

    /** A failure of the work is reported after {@code where}, by a later call. */
    void submit(ByteString key, String where, Supplier<R> work) {
        while (running.size() == WIDTH || (!running.isEmpty() && runningBytes + expectedBytes > BUDGET_BYTES))
            takeOldest();
        Supplier<R> placed = () -> {
            try {
                return work.get();
            } catch (RondelException | CommandFailure e) {
                throw DataCommand.failure("%s, key '%s': ".formatted(where, Words.shown(Text.line(key))), e);
            }
        };
        long bytes = expectedBytes;
        runningBytes += bytes;
        ExecutorService lane = lanes.get(Math.floorMod(key.hashCode(), WIDTH));
        running.add(new Running<>(CompletableFuture.supplyAsync(placed, lane), bytes));
    }

    void finish() {
        while (!running.isEmpty()) takeOldest();
    }

    /** Waits for what is under way, so that no write of this run can race with the next run's reads. */
    @Override
    public void close() {
        lanes.forEach(ExecutorService::shutdown);
        for (Running<R> work : running)
            work.result.handle((result, failure) -> true).join();
    }

    private void takeOldest() {
        Running<R> oldest = running.remove();
        runningBytes -= oldest.bytes;
        try {
            taker.accept(oldest.result.join());
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
