package dev.rondel.ring.shell;

import static org.awaitility.Awaitility.await;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Transport;
import dev.rondel.ring.sim.FreePorts;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** A loop with links and gossip on loopback, which records what it hears. */
final class TestNode implements Transport.Receiver, AutoCloseable {
    final NodeId id;
    final NettyLoop loop = new NettyLoop();
    final Links links;
    final Gossip gossip;
    final Queue<Bytes> messages = new ConcurrentLinkedQueue<>();
    final List<Boolean> reachability = new CopyOnWriteArrayList<>();
    private CompletableFuture<Void> pause = new CompletableFuture<>();
    private boolean closed;

    TestNode(NodeId id, long tickMillis, NodeId... peers) throws IOException {
        this.id = id;
        links = new Links(loop, id, tickMillis);
        gossip = new Gossip(loop, links, 0);
        keep(peers);
        run(() -> links.start(this));
    }

    static NodeId freeId(String name) {
        return new NodeId(name, "127.0.0.1", FreePorts.block(1));
    }

    static void eventually(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(2))
                .pollInterval(Duration.ofMillis(10))
                .until(condition);
    }

    void keep(NodeId... peers) {
        run(() -> links.keepLinksTo(Set.of(peers)));
    }

    <T> T ask(Supplier<T> question) {
        return loop.call(question).join();
    }

    void run(Runnable task) {
        ask(() -> {
            task.run();
            return true;
        });
    }

    boolean reaches(TestNode peer) {
        return ask(() -> links.isReachable(peer.id));
    }

    boolean send(TestNode to, Bytes header, Bytes body) {
        return ask(() -> links.send(to.id, header, body));
    }

    /** Stops the loop as SIGSTOP would: the kernel still accepts connections and bytes. */
    void pause() {
        CompletableFuture<Void> until = new CompletableFuture<>();
        pause = until;
        loop.execute(until::join);
    }

    void resume() {
        pause.complete(null);
    }

    @Override
    public void received(NodeId from, Bytes message) {
        if (message.equals(Bytes.utf8("throw"))) throw new IllegalStateException("as the test asked");
        messages.add(message);
    }

    @Override
    public void reachabilityChanged(NodeId peer) {
        reachability.add(links.isReachable(peer));
    }

    @Override
    public void close() {
        if (closed) return;
        closed = true;
        resume();
        gossip.close();
        loop.close();
    }
}
