package dev.rondel.tools.bench;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Keeps a fixed number of operations in flight until a limit, and times them. Confined to its loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome arrives in finish().
final class Phase {
    /** Without a pause, a cluster that refuses at once would be sent requests as fast as the loop can spin. */
    private static final long PAUSE_AFTER_ERROR_MILLIS = 20;

    private static final int MAX_ERROR_KINDS = 20;

    private final EventLoop loop;
    private final Limit limit;
    private final Supplier<CompletableFuture<?>> operation;
    private final Histogram latencyMicros = new Histogram(3);
    private final SortedMap<String, Long> errors = new TreeMap<>();
    private final CompletableFuture<Measurement> result = new CompletableFuture<>();
    private long startNanos;
    private long started;
    private int activeSlots;

    Phase(EventLoop loop, Limit limit, Supplier<CompletableFuture<?>> operation) {
        this.loop = loop;
        this.limit = limit;
        this.operation = operation;
    }

    CompletableFuture<Measurement> start(int inFlight) {
        loop.execute(() -> {
            startNanos = System.nanoTime();
            activeSlots = inFlight;
            for (int slot = 0; slot < inFlight; slot++) fillSlot();
        });
        return result;
    }

    /** The figures up to now. They change as the phase goes on, so they must not leave the loop before it ends. */
    Measurement soFar() {
        return new Measurement(Duration.ofNanos(System.nanoTime() - startNanos), latencyMicros, errors);
    }

    static String describe(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? requireNonNull(failure.getCause()) : failure;
        return Objects.requireNonNullElseGet(cause.getMessage(), cause::toString);
    }

    private void fillSlot() {
        long now = System.nanoTime();
        try {
            if (!limit.isReached(started, now - startNanos)) {
                started++;
                operation.get().whenComplete((ignored, failure) -> finish(now, failure));
            } else if (--activeSlots == 0) {
                result.complete(soFar());
            }
        } catch (RuntimeException | Error e) {
            result.completeExceptionally(e);
        }
    }

    private void finish(long beganNanos, @Nullable Throwable failure) {
        if (failure == null) {
            latencyMicros.recordValue((System.nanoTime() - beganNanos) / 1000);
            loop.execute(this::fillSlot);
        } else {
            String kind = describe(failure);
            errors.merge(errors.size() < MAX_ERROR_KINDS || errors.containsKey(kind) ? kind : "other", 1L, Long::sum);
            loop.schedule(this::fillSlot, PAUSE_AFTER_ERROR_MILLIS, TimeUnit.MILLISECONDS);
        }
    }
}
