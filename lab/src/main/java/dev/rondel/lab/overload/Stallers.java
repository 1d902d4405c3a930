package dev.rondel.lab.overload;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rondel.lab.process.NodeProcess;
import dev.rondel.pb.Connection;
import dev.rondel.pb.DtOp;
import dev.rondel.pb.DtUpdateReq;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.SetOp;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/**
 * Clients that ask for large values and streams and never read them, or send half of a large request. Together they
 * would hold many times the node's heap.
 */
final class Stallers implements AutoCloseable {
    static final int LARGE_BYTES = 8 << 20;

    private static final int OF_EACH_KIND = 40;
    private static final int MEDIUM_BYTES = 48 << 10;
    private static final int MEMBERS = 8000;
    private static final String PADDING = "-".repeat(1000);

    private final EventLoopGroup loop = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

    /** Stores what they ask for. */
    static void prepare(NodeProcess node) throws IOException {
        SetOp.Builder members = SetOp.newBuilder();
        for (int i = 0; i < MEMBERS; i++) members.addAdds(copyFromUtf8(i + PADDING));
        try (Connection connection = node.connect()) {
            connection.put(Requests.put("large", LARGE_BYTES));
            connection.put(Requests.put("medium", MEDIUM_BYTES));
            connection.update(DtUpdateReq.newBuilder()
                    .setType(copyFromUtf8("sets"))
                    .setBucket(Requests.BUCKET)
                    .setKey(copyFromUtf8("large"))
                    .setOp(DtOp.newBuilder().setSetOp(members))
                    .build());
        }
    }

    Stallers(NodeProcess node) {
        byte[] halfAPut =
                Arrays.copyOf(Requests.frame(MessageCode.PUT_REQ, Requests.put("half", LARGE_BYTES)), LARGE_BYTES / 2);
        byte[] getSet = "GET /types/sets/buckets/overload/datatypes/large HTTP/1.1\r\n\r\n".getBytes(UTF_8);
        byte[] halfAHead = ("GET /ping HTTP/1.1\r\n" + "a:b\r\n".repeat(40_000)).getBytes(UTF_8);
        for (int i = 0; i < OF_EACH_KIND; i++) {
            stall(node.pb(), Requests.frame(MessageCode.GET_REQ, Requests.get("large")), 8);
            stall(node.pb(), Requests.frame(MessageCode.GET_REQ, Requests.get("medium")), 256);
            stall(node.pb(), halfAPut, 1);
            stall(node.http(), getSet, 4);
            stall(node.http(), halfAHead, 1);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The node may well close the connection first.
    private void stall(InetSocketAddress address, byte[] request, int times) {
        byte[][] requests = new byte[times][];
        Arrays.fill(requests, request);
        new Bootstrap()
                .group(loop)
                .channel(NioSocketChannel.class)
                .option(ChannelOption.AUTO_READ, false)
                .option(ChannelOption.SO_RCVBUF, 4096)
                .option(ChannelOption.SO_LINGER, 0)
                .handler(new ChannelInboundHandlerAdapter())
                .connect(address)
                .syncUninterruptibly()
                .channel()
                .writeAndFlush(Unpooled.wrappedBuffer(requests));
    }

    @Override
    public void close() {
        loop.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
