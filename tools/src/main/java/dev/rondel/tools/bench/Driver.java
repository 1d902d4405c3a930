package dev.rondel.tools.bench;

import dev.rondel.tools.LoginOptions;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Runs workloads against any store from one thread, which leaves the other cores to the store. Unless it is given
 * another {@link Pace}, the load is a closed loop, in which a stall shows as lost throughput more than as latency.
 */
public final class Driver implements AutoCloseable {
    static {
        LoginOptions.quietenNetty();
    }

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final EventLoop loop = group.next();
    private final Pace usualPace;
    private final Consumer<String> progress;

    /** {@code progress} is given a line each second. */
    public Driver(int inFlight, Consumer<String> progress) {
        this.usualPace = Pace.closed(inFlight);
        this.progress = progress;
    }

    /** The thread on which a store under load must complete its futures. */
    public EventLoop loop() {
        return loop;
    }

    /** The same outcome, but on the loop: for a store whose client has threads of its own. */
    public static <T> CompletableFuture<T> onto(Executor loop, CompletionStage<T> outcome) {
        return outcome.toCompletableFuture().whenCompleteAsync((result, failure) -> {}, loop);
    }

    /** Stores what the workload expects to find, giving up once nothing has succeeded for {@code patience}. */
    public Verdict preload(Workload workload, Duration patience) {
        return preload(workload, usualPace, patience);
    }

    public Verdict preload(Workload workload, Pace pace, Duration patience) {
        return insist("preload", workload::preload, pace, patience);
    }

    /** Starts operations up to the limit, and waits for those still in flight. */
    public Measurement run(String label, Supplier<CompletableFuture<?>> operation, Limit limit) {
        return run(label, operation, usualPace, limit);
    }

    public Measurement run(String label, Supplier<CompletableFuture<?>> operation, Pace pace, Limit limit) {
        Phase phase = new Phase(loop, pace, limit, operation);
        CompletableFuture<Measurement> result = phase.start();
        Future<?> ticker = loop.scheduleAtFixedRate(
                () -> progress.accept(progressLine(label, phase.soFar())), 1, 1, TimeUnit.SECONDS);
        try {
            return result.join();
        } finally {
            ticker.cancel(false);
        }
    }

    /**
     * Confirms what was acknowledged. An eventually consistent store may still be handing writes over, so a check that
     * fails is repeated until none has succeeded for {@code patience}.
     */
    public Verdict check(Workload workload, Duration patience) {
        return insist("check", workload::checks, usualPace, patience);
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private Verdict insist(String label, Supplier<Workload.Steps> steps, Pace pace, Duration patience) {
        Retries retries = onLoop(() -> new Retries(steps.get(), patience));
        while (onLoop(retries::startRound)) {
            run(label, retries::next, pace, (started, elapsedNanos) -> retries.isRoundOver());
        }
        return onLoop(retries::verdict);
    }

    private <T> T onLoop(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, loop).join();
    }

    private static String progressLine(String label, Measurement soFar) {
        return String.format(
                Locale.ROOT,
                "%-8s %4.0f s %,11d done %,9.0f/s  p99 %8.2f ms %,8d errors",
                label,
                soFar.seconds(),
                soFar.succeeded(),
                soFar.perSecond(),
                soFar.latencyMillis(99),
                soFar.failed());
    }
}
