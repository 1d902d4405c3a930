package dev.rondel.server.monitor;

import dev.rondel.ring.Loop;
import dev.rondel.storage.StoreStatistics;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers scrapes. The loop only takes samples. Micrometer is loaded by the first scrape and runs on a thread of its
 * own, so it costs neither a start nor a request anything.
 */
final class Metrics {
    private static final long IDLE_MINUTES = 5;

    private final Loop loop;
    private final Supplier<List<Sample>> onLoop;
    private final Supplier<StoreStatistics> storage;
    /** One thread at most, and none while nobody scrapes. */
    private final Executor scraper = new ThreadPoolExecutor(
            0,
            1,
            IDLE_MINUTES,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            new DefaultThreadFactory("rondel-metrics", true));

    private CompletableFuture<String> latest = CompletableFuture.completedFuture("");
    private @Nullable Registry registry;

    Metrics(Loop loop, Supplier<List<Sample>> onLoop, Supplier<StoreStatistics> storage) {
        this.loop = loop;
        this.onLoop = onLoop;
        this.storage = storage;
    }

    /** Called and completed on the loop. Scrapes that overlap share an answer, so none can queue up. */
    CompletableFuture<String> scrape() {
        if (latest.isDone()) {
            List<Sample> samples = onLoop.get();
            latest = CompletableFuture.supplyAsync(() -> render(samples), scraper)
                    .whenCompleteAsync((_, _) -> {}, loop);
        }
        return latest;
    }

    private String render(List<Sample> samples) {
        if (registry == null) registry = new Registry();
        return registry.render(Stream.concat(samples.stream(), Samples.of(storage.get()).stream())
                .toList());
    }
}
