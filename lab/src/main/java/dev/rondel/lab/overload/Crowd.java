package dev.rondel.lab.overload;

import dev.rondel.pb.Frame;
import dev.rondel.pb.FrameDecoder;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbErrorResp;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/** Many PB clients on one thread. They never back off: a refusal is followed by the next request at once. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write closes its connection, which is counted.
final class Crowd implements AutoCloseable {
    private static final long TICK_MILLIS = 10;

    /**
     * @param depth the most unanswered requests on each connection
     * @param perSecond the rate that all of them together offer, as far as the depth allows
     */
    record Shape(int connections, int depth, double perSecond) {
        static Shape flatOut(int connections, int depth) {
            return new Shape(connections, depth, Double.POSITIVE_INFINITY);
        }
    }

    /** @param failed other errors than {@code overload}, and lost connections */
    record Counts(long served, long refused, long failed) {
        Counts plus(Counts other) {
            return new Counts(served + other.served, refused + other.refused, failed + other.failed);
        }

        Counts since(Counts start) {
            return new Counts(served - start.served, refused - start.refused, failed - start.failed);
        }
    }

    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    private final List<Client> clients = new ArrayList<>();
    private final LongAdder served = new LongAdder();
    private final LongAdder refused = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private final Shape shape;
    private final List<byte[]> requests;
    private int nextRequest;
    private int nextClient;
    private long lastTickNanos;
    private double due;

    /** Returns once all are connected and have begun to send these requests, round and round. */
    Crowd(InetSocketAddress node, Shape shape, List<byte[]> requests) {
        this.shape = shape;
        this.requests = requests;
        for (int i = 0; i < shape.connections; i++) clients.add(new Client(node));
        lastTickNanos = System.nanoTime();
        if (Double.isFinite(shape.perSecond)) {
            loop.scheduleWithFixedDelay(this::offer, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
        } else {
            due = Double.POSITIVE_INFINITY;
            loop.execute(() -> clients.forEach(Client::send));
        }
    }

    Counts counts() {
        return new Counts(served.sum(), refused.sum(), failed.sum());
    }

    /** What no connection has room for now is lost, not sent later. */
    private void offer() {
        long now = System.nanoTime();
        due = shape.perSecond * (now - lastTickNanos) / 1e9;
        lastTickNanos = now;
        for (int left = clients.size(); left > 0 && due >= 1; left--)
            clients.get(nextClient++ % clients.size()).send();
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }

    private final class Client extends SimpleChannelInboundHandler<Frame> {
        private final Channel channel;
        private int unanswered;

        Client(InetSocketAddress node) {
            channel = new Bootstrap()
                    .group(loop)
                    .channel(NioSocketChannel.class)
                    // Closing resets the connection, as a client that gives up or dies with answers unread does.
                    .option(ChannelOption.SO_LINGER, 0)
                    .handler(new ChannelInitializer<>() {
                        @Override
                        protected void initChannel(Channel opened) {
                            opened.pipeline().addLast(new FrameDecoder(Integer.MAX_VALUE), Client.this);
                        }
                    })
                    .connect(node)
                    .syncUninterruptibly()
                    .channel();
        }

        void send() {
            for (; unanswered < shape.depth && due >= 1 && channel.isActive(); unanswered++, due--) {
                byte[] request = requests.get(nextRequest++ % requests.size());
                channel.write(channel.alloc().ioBuffer(request.length).writeBytes(request), channel.voidPromise());
            }
            channel.flush();
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, Frame reply) throws IOException {
            unanswered--;
            if (reply.code() != MessageCode.ERROR_RESP.number()) served.increment();
            else if (reply.parse(RpbErrorResp.parser())
                    .getErrmsg()
                    .toStringUtf8()
                    .equals("overload")) refused.increment();
            else failed.increment();
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            send();
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            failed.increment();
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            context.close();
        }
    }
}
