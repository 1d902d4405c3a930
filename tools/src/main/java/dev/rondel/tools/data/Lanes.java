package dev.rondel.tools.data;

import com.google.protobuf.ByteString;
import dev.rondel.client.RondelException;
import dev.rondel.config.Words;
import dev.rondel.tools.CommandFailure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Works on several keys at once. Work on one key keeps its order, and all results are taken in the order given. */
final class Lanes<R> implements AutoCloseable {
    /** For work whose size shows only once it has been read. */
    static final int READING_WIDTH = 32;

    /** Enough for each fsync of the nodes to serve many writes. */
    static final int WRITING_WIDTH = 512;

    private static final long BUDGET_BYTES = 16 << 20;

    private record Running<R>(ByteString key, CompletableFuture<R> result, long bytes) {}

    private final int width;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private final Map<ByteString, CompletableFuture<R>> latestOfKey = new HashMap<>();
    private final Deque<Running<R>> running = new ArrayDeque<>();
    private final Consumer<R> taker;
    private volatile long expectedBytes = BUDGET_BYTES;
    private long runningBytes;

    /** {@code taker} runs on the caller's thread. */
    Lanes(int width, Consumer<R> taker) {
        this.width = width;
        this.taker = taker;
    }

    /** Takes further work to be as large as this item. The larger it is, the less runs at once. */
    void expectLike(Item item) {
        expectedBytes = item.bytes();
    }

    /** A failure of the work is reported after {@code where}, by a later call. */
    void submit(ByteString key, String where, Supplier<R> work) {
        while (running.size() == width || (!running.isEmpty() && runningBytes + expectedBytes > BUDGET_BYTES))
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
        CompletableFuture<R> earlier = latestOfKey.get(key);
        CompletableFuture<R> result = earlier == null
                ? CompletableFuture.supplyAsync(placed, threads)
                : earlier.handleAsync((_, _) -> placed.get(), threads);
        latestOfKey.put(key, result);
        running.add(new Running<>(key, result, bytes));
    }

    void finish() {
        while (!running.isEmpty()) takeOldest();
    }

    /** Waits for what is under way, so that no write of this run can race with the next run's reads. */
    @Override
    public void close() {
        for (Running<R> work : running) work.result.handle((_, _) -> true).join();
        threads.close();
    }

    private void takeOldest() {
        Running<R> oldest = running.remove();
        runningBytes -= oldest.bytes;
        latestOfKey.remove(oldest.key, oldest.result);
        try {
            taker.accept(oldest.result.join());
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}
