package dev.rondel.tools.bench;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.rondel.pb.Frame;
import dev.rondel.pb.FrameDecoder;
import dev.rondel.pb.FrameEncoder;
import dev.rondel.pb.Login;
import dev.rondel.pb.MessageCode;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connection to one node, opened again whenever it is lost. */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the handler, and timers stop with the loop.
final class RiakChannel {
    private static final long TICK_MILLIS = 250;
    private static final int MAX_REPLY_LENGTH = 1 << 30;

    private record Call<M>(MessageCode replyCode, Parser<M> parser, long sentNanos, CompletableFuture<M> result) {
        void answer(Frame reply) {
            try {
                result.complete(reply.expect(replyCode).parse(parser));
            } catch (IOException e) {
                result.completeExceptionally(e);
            }
        }
    }

    private final EventLoop loop;
    private final Bootstrap bootstrap;
    private final long timeoutNanos;
    private final Queue<Call<?>> calls = new ArrayDeque<>();
    private final CompletableFuture<Boolean> firstAttempt = new CompletableFuture<>();
    private @Nullable Channel channel;
    private boolean flushScheduled;

    RiakChannel(EventLoop loop, InetSocketAddress node, Duration timeout, @Nullable Login login) {
        this.loop = loop;
        this.timeoutNanos = timeout.toNanos();
        this.bootstrap = new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .remoteAddress(node)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, Math.toIntExact(timeout.toMillis()))
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel opened) {
                        if (login != null) opened.pipeline().addLast(login.handler(node));
                        opened.pipeline().addLast(new FrameDecoder(MAX_REPLY_LENGTH), new Replies());
                    }
                });
    }

    /** Returns the end of the first attempt to connect and log in, whatever its outcome. */
    CompletableFuture<Boolean> start() {
        loop.scheduleWithFixedDelay(this::dropIfSilent, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
        connect();
        return firstAttempt.completeOnTimeout(false, timeoutNanos, TimeUnit.NANOSECONDS);
    }

    boolean isOpen() {
        return channel != null;
    }

    int outstanding() {
        return calls.size();
    }

    <M> CompletableFuture<M> call(MessageCode code, MessageLite request, MessageCode replyCode, Parser<M> parser) {
        Channel open = requireNonNull(channel);
        Call<M> call = new Call<>(replyCode, parser, System.nanoTime(), new CompletableFuture<>());
        calls.add(call);
        open.write(FrameEncoder.encode(open.alloc(), code, request), open.voidPromise());
        // Requests made in one turn of the loop share a system call.
        if (!flushScheduled) loop.execute(this::flush);
        flushScheduled = true;
        return call.result();
    }

    private void flush() {
        flushScheduled = false;
        if (channel != null) channel.flush();
    }

    private void connect() {
        bootstrap.connect().channel().closeFuture().addListener(closed -> {
            firstAttempt.complete(false);
            abandon("connection lost");
            if (!loop.isShuttingDown()) loop.schedule(this::connect, TICK_MILLIS, TimeUnit.MILLISECONDS);
        });
    }

    private void dropIfSilent() {
        Call<?> oldest = calls.peek();
        if (oldest != null && System.nanoTime() - oldest.sentNanos() > timeoutNanos) abandon("no reply in time");
    }

    private void abandon(String reason) {
        Channel lost = channel;
        if (lost == null) return;
        channel = null;
        IOException failure = new IOException(reason);
        while (!calls.isEmpty()) calls.remove().result().completeExceptionally(failure);
        lost.close();
    }

    private final class Replies extends SimpleChannelInboundHandler<Frame> {
        @Override
        public void channelActive(ChannelHandlerContext context) {
            channel = context.channel();
            firstAttempt.complete(true);
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, Frame reply) {
            calls.remove().answer(reply);
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
