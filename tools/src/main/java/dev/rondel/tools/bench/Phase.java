package dev.rondel.tools.bench;

import static java.util.Objects.requireNonNull;

import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Starts operations at a pace until a limit, and times them. Confined to its loop. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome arrives in finish().
final class Phase {
    /** Without a pause, a cluster that refuses at once would be sent requests as fast as the loop can spin. */
    private static final long PAUSE_AFTER_ERROR_MILLIS = 20;

    private static final int MAX_ERROR_KINDS = 20;

    /** Arrivals closer than this share a tick, as no thread wakes more often. */
    private static final long SHORTEST_TICK_NANOS = 50_000;

    /** An open loop that has fallen behind gives up at this many times its limit. */
    private static final int MAX_OVERRUN = 2;

    private final EventLoop loop;
    private final Pace pace;
    private final Limit limit;
    private final Supplier<CompletableFuture<?>> operation;
    private final Histogram latencyMicros = new Histogram(3);
    private final SortedMap<String, Long> errors = new TreeMap<>();
    private final CompletableFuture<Measurement> result = new CompletableFuture<>();
    private long startNanos;
    private long started;
    private int inFlight;
    private boolean limitReached;

    Phase(EventLoop loop, Pace pace, Limit limit, Supplier<CompletableFuture<?>> operation) {
        this.loop = loop;
        this.pace = pace;
        this.limit = limit;
        this.operation = operation;
    }

    CompletableFuture<Measurement> start() {
        loop.execute(() -> {
            startNanos = System.nanoTime();
            if (pace.isOpen()) startTicking();
            startWhatIsDue();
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

    /** From a thread of its own: the loop's timers round up to a millisecond, which would count as latency. */
    private void startTicking() {
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        timer.execute(() -> {
            long tick = pace.intervalNanos() * (1 + SHORTEST_TICK_NANOS / pace.intervalNanos());
            long untilNext = tick - (System.nanoTime() - startNanos) % tick;
            timer.scheduleAtFixedRate(() -> loop.execute(this::startWhatIsDue), untilNext, tick, TimeUnit.NANOSECONDS);
        });
        result.whenComplete((measurement, failure) -> timer.shutdownNow());
    }

    private void startWhatIsDue() {
        try {
            while (!limitReached && inFlight < pace.inFlight()) {
                long elapsed = System.nanoTime() - startNanos;
                long due = pace.isOpen() ? started * pace.intervalNanos() : elapsed;
                if (due > elapsed) return;
                limitReached = limit.isReached(started, Math.max(due, elapsed / MAX_OVERRUN));
                if (limitReached) break;
                started++;
                inFlight++;
                operation.get().whenComplete((_, failure) -> finish(startNanos + due, failure));
            }
            if (inFlight == 0) result.complete(soFar());
        } catch (RuntimeException | Error e) {
            limitReached = true;
            result.completeExceptionally(e);
        }
    }

    private void makeRoom() {
        inFlight--;
        startWhatIsDue();
    }

    private void finish(long dueNanos, @Nullable Throwable failure) {
        if (failure == null) {
            latencyMicros.recordValue((System.nanoTime() - dueNanos) / 1000);
            loop.execute(this::makeRoom);
        } else {
            String kind = describe(failure);
            errors.merge(errors.size() < MAX_ERROR_KINDS || errors.containsKey(kind) ? kind : "other", 1L, Long::sum);
            loop.schedule(this::makeRoom, PAUSE_AFTER_ERROR_MILLIS, TimeUnit.MILLISECONDS);
        }
    }
}
