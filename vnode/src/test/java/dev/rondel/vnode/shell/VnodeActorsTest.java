package dev.rondel.vnode.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.ring.shell.Actors;
import dev.rondel.ring.shell.NettyLoop;
import dev.rondel.vnode.VnodeHost;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VnodeActorsTest {
    @Test
    void messagesRunInOrderOnTheLoopAfterTellAndPastAFailure(@TempDir Path directory) throws Exception {
        List<String> seen = new ArrayList<>();
        CompletableFuture<Thread> last = new CompletableFuture<>();

        try (NettyLoop loop = new NettyLoop();
                Actors actors = new Actors(loop, directory.resolve("journal"))) {
            VnodeHost host = new VnodeActors(actors, 8);
            loop.execute(() -> {
                host.tell(7, () -> seen.add("first"));
                host.tell(7, () -> {
                    throw new StackOverflowError("as the test asked");
                });
                host.tell(7, () -> seen.add("second"));
                host.tell(7, () -> last.complete(Thread.currentThread()));
                seen.add("told");
            });

            assertThat(last.get(1, TimeUnit.MINUTES))
                    .isSameAs(loop.call(Thread::currentThread).join());
            assertThat(seen).containsExactly("told", "first", "second");
        }
    }
}
