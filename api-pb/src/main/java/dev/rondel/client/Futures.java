package dev.rondel.client;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Makes blocking calls out of asynchronous ones, so that each is written once. */
final class Futures {
    private static final long FIRST_BACKOFF_MILLIS = 4;
    private static final long MAX_BACKOFF_MILLIS = 500;

    private Futures() {}

    /** A thread that completes futures, and so must never wait for one. */
    static final class ClientThread extends Thread {
        ClientThread(String name, Runnable work) {
            super(work, "rondel-" + name);
            setDaemon(true);
        }
    }

    static <T> T await(Supplier<CompletableFuture<T>> call) {
        return awaitRunning(caller -> call.get());
    }

    /** Waits for a call, and meanwhile runs what it gives its executor: the caller's own code, which may block. */
    static <T> T awaitRunning(Function<Executor, CompletableFuture<T>> call) {
        if (Thread.currentThread() instanceof ClientThread) {
            throw new IllegalStateException("a blocking call in a callback would stall the client; use the Async form");
        }
        BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
        CompletableFuture<T> result = call.apply(tasks::add);
        var _ = result.whenComplete((_, _) -> tasks.add(() -> {}));
        try {
            while (!result.isDone()) tasks.take().run();
            return result.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted while waiting; the request may still take effect");
        } catch (ExecutionException e) {
            // The trace of the client's thread would not show which call failed.
            if (e.getCause() instanceof RondelException failure) failure.fillInStackTrace();
            if (e.getCause() instanceof Error error) throw error;
            throw unchecked(requireNonNull(e.getCause()));
        }
    }

    /** Repeats an attempt whose failure is worth it, after random pauses that grow, until {@code limit} has passed. */
    static <T> CompletableFuture<T> retrying(
            Supplier<CompletableFuture<T>> attempt, Predicate<Throwable> worthIt, Duration limit) {
        return retrying(attempt, worthIt, System.nanoTime() + limit.toNanos(), FIRST_BACKOFF_MILLIS);
    }

    private static <T> CompletableFuture<T> retrying(
            Supplier<CompletableFuture<T>> attempt, Predicate<Throwable> worthIt, long deadlineNanos, long backoff) {
        return attempt.get().exceptionallyCompose(failure -> {
            if (System.nanoTime() - deadlineNanos >= 0 || !worthIt.test(cause(failure)))
                return CompletableFuture.failedFuture(failure);
            long pause = ThreadLocalRandom.current().nextLong(backoff);
            return CompletableFuture.runAsync(() -> {}, CompletableFuture.delayedExecutor(pause, TimeUnit.MILLISECONDS))
                    .thenCompose(paused ->
                            retrying(attempt, worthIt, deadlineNanos, Math.min(2 * backoff, MAX_BACKOFF_MILLIS)));
        });
    }

    static CompletableFuture<Void> discarding(CompletableFuture<?> result) {
        return result.thenAccept(_ -> {});
    }

    static Throwable cause(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    private static RuntimeException unchecked(Throwable failure) {
        return failure instanceof RuntimeException runtime ? runtime : new CompletionException(failure);
    }
}
