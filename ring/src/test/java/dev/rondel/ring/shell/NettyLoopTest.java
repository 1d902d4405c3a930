package dev.rondel.ring.shell;

import static dev.rondel.ring.shell.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class NettyLoopTest {
    @Test
    void aRepeatingTaskOutlivesItsOwnFailures() {
        try (NettyLoop loop = new NettyLoop()) {
            AtomicInteger runs = new AtomicInteger();
            loop.every(1, () -> {
                if (runs.incrementAndGet() < 3) throw new AssertionError("as the test asked");
            });

            eventually(() -> runs.get() > 3);
        }
    }

    @Test
    void theEndOfATurnComesAfterItsTasks() {
        try (NettyLoop loop = new NettyLoop()) {
            List<String> order = new ArrayList<>();
            CompletableFuture<List<String>> atEnd = new CompletableFuture<>();
            loop.execute(() -> {
                loop.afterTurn(() -> atEnd.complete(List.copyOf(order)));
                loop.execute(() -> order.add("queued later"));
            });

            assertThat(atEnd.join()).containsExactly("queued later");
        }
    }
}
