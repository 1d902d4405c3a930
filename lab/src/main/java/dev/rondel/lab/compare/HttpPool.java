package dev.rondel.lab.compare;

import com.google.protobuf.ByteString;
import dev.rondel.lab.process.Patience;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.timeout.ReadTimeoutHandler;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/** A kept-alive HTTP connection for each request in flight. They live until their loop stops, and are not reopened. */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the handler.
final class HttpPool {
    private static final int MAX_BODY = 1 << 30;

    record Response(int status, HttpHeaders headers, ByteString body) {}

    private final Queue<Caller> idle = new ArrayDeque<>();

    HttpPool(EventLoop loop, List<String> nodes, int connections) {
        for (int i = 0; i < connections; i++) idle.add(new Caller(loop, nodes.get(i % nodes.size())));
    }

    CompletableFuture<Response> call(FullHttpRequest request) {
        Caller caller = idle.poll();
        return caller == null
                ? CompletableFuture.failedFuture(new IOException("no connection is left"))
                : caller.send(request);
    }

    /** One connection, and the answer that it awaits. */
    private final class Caller extends SimpleChannelInboundHandler<FullHttpResponse> {
        private final String node;
        private final Channel channel;
        private CompletableFuture<Response> answer = new CompletableFuture<>();

        Caller(EventLoop loop, String node) {
            this.node = node;
            URI address = URI.create("http://" + node);
            channel = new Bootstrap()
                    .group(loop)
                    .channel(NioSocketChannel.class)
                    .handler(new ChannelInitializer<>() {
                        @Override
                        protected void initChannel(Channel opened) {
                            opened.pipeline()
                                    .addLast(new ReadTimeoutHandler((int) Patience.LIMIT.toSeconds()))
                                    .addLast(
                                            new HttpClientCodec(
                                                    new HttpDecoderConfig().setValidateHeaders(false), false, false),
                                            new HttpObjectAggregator(MAX_BODY),
                                            Caller.this);
                        }
                    })
                    .connect(address.getHost(), address.getPort())
                    .syncUninterruptibly()
                    .channel();
        }

        CompletableFuture<Response> send(FullHttpRequest request) {
            answer = new CompletableFuture<>();
            request.headers().set("Host", node);
            channel.writeAndFlush(request, channel.voidPromise());
            return answer;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse reply) {
            idle.add(this);
            answer.complete(new Response(
                    reply.status().code(),
                    reply.headers(),
                    ByteString.copyFrom(reply.content().nioBuffer())));
        }

        @Override
        public void channelInactive(ChannelHandlerContext context) {
            idle.remove(this);
            answer.completeExceptionally(new IOException("connection lost"));
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            answer.completeExceptionally(cause);
            context.close();
        }
    }
}
