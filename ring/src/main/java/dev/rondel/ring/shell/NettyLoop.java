package dev.rondel.ring.shell;

import dev.rondel.ring.Loop;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link Loop} as one Netty event loop, which also carries the node's sockets. */
public final class NettyLoop implements Loop, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(NettyLoop.class);
    private static final boolean EPOLL = Epoll.isAvailable();

    private final EventLoopGroup group = new MultiThreadIoEventLoopGroup(
            1,
            new DefaultThreadFactory("rondel-loop"),
            EPOLL ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    private final SingleThreadEventLoop thread = (SingleThreadEventLoop) group.next();
    private final RandomGenerator random = new SplittableRandom(new SecureRandom().nextLong());
    private final long startNanos = System.nanoTime();

    /** Queues a task from any thread. Once the loop is closed, tasks are dropped. */
    @Override
    public void execute(Runnable task) {
        try {
            thread.execute(guarded(task));
        } catch (RejectedExecutionException closed) {
            LOG.debug("Dropped a task, as the loop is closed");
        }
    }

    @Override
    public void afterTurn(Runnable task) {
        thread.executeAfterEventLoopIteration(guarded(task));
    }

    /** Works out a value on the loop, for a caller on another thread. */
    public <T> CompletableFuture<T> call(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, thread);
    }

    @Override
    public void every(long periodMillis, Runnable task) {
        // A fixed delay, not a fixed rate: after a pause the task runs once, not once for each period missed.
        var _ = thread.scheduleWithFixedDelay(guarded(task), periodMillis, periodMillis, TimeUnit.MILLISECONDS);
    }

    @Override
    public long nowMillis() {
        return (System.nanoTime() - startNanos) / 1_000_000;
    }

    @Override
    public long wallMicros() {
        Instant now = Instant.now();
        return now.getEpochSecond() * 1_000_000 + now.getNano() / 1_000;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    /**
     * Opens a listener whose connections run on the loop. Waits for the port, so call it from another thread.
     *
     * @param setUp adds handlers to each accepted connection
     */
    public Channel listen(InetSocketAddress address, Consumer<Channel> setUp) throws IOException {
        return bind(server(setUp), address);
    }

    /** Like {@link #listen}, but connections wait in the backlog until the listener's auto-read is turned on. */
    Channel reserve(InetSocketAddress address, Consumer<Channel> setUp) throws IOException {
        return bind(server(setUp).option(ChannelOption.AUTO_READ, false), address);
    }

    Bootstrap client() {
        return new Bootstrap()
                .group(group)
                .channelFactory(() -> EPOLL ? new EpollSocketChannel() : new NioSocketChannel());
    }

    private ServerBootstrap server(Consumer<Channel> setUp) {
        return new ServerBootstrap()
                .group(group)
                .channelFactory(() -> EPOLL ? new EpollServerSocketChannel() : new NioServerSocketChannel())
                .option(ChannelOption.SO_REUSEADDR, true)
                .childHandler(new ChannelInitializer<Channel>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        setUp.accept(channel);
                    }
                });
    }

    private static Channel bind(ServerBootstrap server, InetSocketAddress address) throws IOException {
        String refusal = "cannot listen on %s:%d: ".formatted(address.getHostString(), address.getPort());
        if (address.isUnresolved()) throw new IOException(refusal + "unknown host");
        ChannelFuture binding = server.bind(address).awaitUninterruptibly();
        if (binding.isSuccess()) return binding.channel();
        // The native transport puts the name of the system call before the reason.
        String reason = String.valueOf(binding.cause().getMessage()).replaceFirst(".*: ", "");
        throw new IOException(refusal + reason, binding.cause());
    }

    /** Logs what a task threw. Running out of memory goes to the thread's handler, which may end the process. */
    public static void report(Throwable failure) {
        if (failure instanceof OutOfMemoryError) {
            Thread current = Thread.currentThread();
            current.getUncaughtExceptionHandler().uncaughtException(current, failure);
        } else {
            LOG.error("A task failed", failure);
        }
    }

    /** Runs the task now, and reports what it throws rather than pass it on. */
    public static void runGuarded(Runnable task) {
        try {
            task.run();
        } catch (Throwable failure) {
            report(failure);
        }
    }

    private static Runnable guarded(Runnable task) {
        return () -> runGuarded(task);
    }

    boolean isClosing() {
        return thread.isShuttingDown();
    }

    /** Closes every socket and waits for the thread to end. */
    @Override
    public void close() {
        group.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
