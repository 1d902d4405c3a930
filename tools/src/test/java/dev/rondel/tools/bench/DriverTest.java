package dev.rondel.tools.bench;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DriverTest {
    @AutoClose
    private final Driver driver = new Driver(4, line -> {});

    @Test
    void anOpenLoopChargesAStallToEveryOperationThatArrivedDuringIt() {
        AtomicBoolean first = new AtomicBoolean(true);

        Measurement run = driver.run(
                "stall",
                () -> first.getAndSet(false) ? after(100) : completedFuture(null),
                Pace.open(1000, 1),
                Limit.ofOperations(50));

        assertThat(run.succeeded()).isEqualTo(50);
        assertThat(run.latencyMillis(0)).isGreaterThanOrEqualTo(50);
    }

    @Test
    void anOpenLoopThatCannotKeepUpStillEnds() {
        Measurement run = driver.run("slow", () -> after(10), Pace.open(1_000_000, 1), Limit.of(Duration.ofMillis(20)));

        assertThat(run.succeeded()).isLessThanOrEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aStoreWithoutSiblingsMayDropAConcurrentWriteButNotALaterOne(boolean ignoresOverwrites) {
        Map<ByteString, ByteString> stored = new HashMap<>();
        ObjectStore store = new ObjectStore() {
            @Override
            public CompletableFuture<Siblings> get(ByteString key) {
                Siblings found = new Siblings(List.of(stored.get(key)), ByteString.EMPTY);
                return CompletableFuture.supplyAsync(() -> found, driver.loop());
            }

            @Override
            public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
                return completedFuture(stored.merge(key, value, (old, next) -> ignoresOverwrites ? old : next));
            }

            @Override
            public boolean keepsSiblings() {
                return false;
            }
        };
        Workload workload = ObjectWorkload.update(store, 1, 16);

        driver.preload(workload, Duration.ZERO);
        driver.run("update", workload::next, Limit.ofOperations(8));

        assertThat(driver.check(workload, Duration.ZERO).passed()).isEqualTo(!ignoresOverwrites);
    }

    private CompletableFuture<?> after(long millis) {
        return CompletableFuture.runAsync(
                () -> {}, CompletableFuture.delayedExecutor(millis, TimeUnit.MILLISECONDS, driver.loop()));
    }
}
