package dev.rondel.storage;

import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The background thread that runs the {@link Compactor}, the {@link Scrubber} and the log's other chores. */
final class Housekeeper implements Compactor.LoopCalls {
    private static final Logger LOG = LoggerFactory.getLogger(Housekeeper.class);
    private static final long TICK_MILLIS = 250;
    private static final long RETRY_MILLIS = 5000;
    private static final long POLL_MILLIS = 20;
    private static final long IDLE_LOOP_NANOS = 100_000;
    private static final long MAX_YIELD_NANOS = 20_000_000;
    private static final int YIELD_FACTOR = 40;

    private final Worker worker = new Worker("rondel-log-compaction", this::run);
    private final Queue<CompletableFuture<@Nullable Void>> requests = new ConcurrentLinkedQueue<>();
    final Log log;
    private final Compactor compactor;
    private final Scrubber scrubber;
    private long endAtLastTick;
    private long vouchedEnd;
    private boolean isGentle;

    Housekeeper(Layout layout, Log log, Supplier<RowBuffer> rows, int segmentBytes) {
        this.log = log;
        compactor = new Compactor(layout, log, rows, this, segmentBytes);
        scrubber = new Scrubber(log, () -> rows.get().rows, this);
    }

    void start() {
        vouchedEnd = log.end();
        if (log.writer.disk.isStepped()) log.writer.disk.takeOver(this);
        else worker.start();
    }

    CompletableFuture<@Nullable Void> compactAll() {
        CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
        requests.add(done);
        worker.wake();
        if (worker.isStopping()) done.cancel(false);
        return done;
    }

    void scrub(boolean hurry, Runnable done) {
        scrubber.request(hurry, done);
        worker.wake();
    }

    private void run() {
        while (!worker.isStopping()) {
            CompletableFuture<@Nullable Void> request = requests.poll();
            try {
                if (request != null) {
                    compactAllGently();
                    request.complete(null);
                } else if (!step()) {
                    pause(TICK_MILLIS);
                }
            } catch (IOException | RuntimeException | InternalError | OutOfMemoryError e) {
                if (request != null) request.completeExceptionally(e);
                if (worker.isStopping()) break;
                LOG.error("Compaction failed and will be tried again", e);
                pause(RETRY_MILLIS);
            }
        }
        requests.forEach(request -> request.cancel(false));
    }

    /** Unlike the compaction that bounds the log's size, one that was asked for can take its time. */
    private void compactAllGently() throws IOException {
        isGentle = true;
        try {
            compactor.compactAll();
        } finally {
            isGentle = false;
        }
    }

    /**
     * Does one chore, and says whether more may be due. Compaction goes first, so a scrub ends only after the damage that
     * it found has been cleared.
     */
    boolean step() throws IOException {
        if (log.writer.problem() == null && (compactor.step() || scrubber.step())) return true;
        vouchForTail();
        return false;
    }

    /** Once writes pause, an empty record says that they were synced, so that damage to them cannot pass as torn. */
    private void vouchForTail() {
        long end = log.end();
        if (end == endAtLastTick && end != vouchedEnd && end == log.writer.synced()) {
            vouchedEnd = call(() -> {
                log.directory.trim();
                if (log.end() != end) return end;
                log.append(List.of());
                return log.end();
            });
        }
        endAtLastTick = end;
    }

    private void pause(long millis) {
        if (requests.isEmpty() && !worker.isStopping()) LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }

    @Override
    public <T> T call(Supplier<T> task) {
        if (log.writer.disk.isStepped()) return task.get();
        if (isGentle && log.writer.overdraftBytes() == 0) yieldToClients();
        return await(task);
    }

    /** The longer the loop takes to get to a task, the busier it is. */
    private void yieldToClients() {
        long askedNanos = System.nanoTime();
        long waitedNanos = await(System::nanoTime) - askedNanos;
        LockSupport.parkNanos(Math.min(YIELD_FACTOR * (waitedNanos - IDLE_LOOP_NANOS), MAX_YIELD_NANOS));
    }

    /** Polls, because the loop may have stopped, or be waiting for this thread to end. */
    private <T> T await(Supplier<T> task) {
        CompletableFuture<T> result = CompletableFuture.supplyAsync(task, log::post);
        while (!worker.isStopping()) {
            try {
                return result.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                LOG.trace("Still waiting for the loop");
            } catch (InterruptedException | ExecutionException e) {
                throw new IllegalStateException(e);
            }
        }
        throw new CancellationException("the store is closing");
    }

    void askToStop() {
        worker.askToStop();
    }

    void stop() {
        worker.stop();
    }
}
