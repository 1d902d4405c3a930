package dev.rondel.lab.compare;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import dev.rondel.lab.process.Patience;
import dev.rondel.tools.bench.ObjectStore;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.timeout.ReadTimeoutHandler;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A bucket through Riak's HTTP interface, with a kept-alive connection for each request in flight. */
@SuppressWarnings("FutureReturnValueIgnored") // Failures reach the handler.
final class HttpStore implements ObjectStore {
    private static final String VCLOCK = "X-Riak-Vclock";
    private static final int MAX_BODY = 1 << 30;

    private final String keysPath;
    private final Queue<Caller> idle = new ArrayDeque<>();

    /** The connections live until their loop stops, and one that is lost is not opened again. */
    HttpStore(EventLoop loop, List<String> nodes, int connections, String type, String bucket) {
        keysPath = "/types/%s/buckets/%s/keys/".formatted(type, bucket);
        for (int i = 0; i < connections; i++) idle.add(new Caller(loop, nodes.get(i % nodes.size())));
    }

    @Override
    public CompletableFuture<Siblings> get(ByteString key) {
        FullHttpRequest request = request(HttpMethod.GET, key, ByteString.EMPTY);
        request.headers().set("Accept", "multipart/mixed, */*");
        return call(request);
    }

    @Override
    public CompletableFuture<?> put(ByteString key, ByteString value, ByteString version) {
        FullHttpRequest request = request(HttpMethod.PUT, key, value);
        request.headers().set("Content-Type", "application/octet-stream").setInt("Content-Length", value.size());
        if (!version.isEmpty()) request.headers().set(VCLOCK, version.toStringUtf8());
        return call(request);
    }

    private FullHttpRequest request(HttpMethod method, ByteString key, ByteString body) {
        return new DefaultFullHttpRequest(
                HttpVersion.HTTP_1_1,
                method,
                keysPath + key.toStringUtf8(),
                Unpooled.wrappedBuffer(body.asReadOnlyByteBuffer()));
    }

    private CompletableFuture<Siblings> call(FullHttpRequest request) {
        Caller caller = idle.poll();
        return caller == null
                ? CompletableFuture.failedFuture(new IOException("no connection is left"))
                : caller.send(request);
    }

    private static Siblings siblings(FullHttpResponse reply) throws IOException {
        ByteString body = ByteString.copyFrom(reply.content().nioBuffer());
        List<ByteString> values = switch (reply.status().code()) {
            case 200 -> List.of(body);
            case 204, 404 -> List.of();
            case 300 -> parts(body.toString(ISO_8859_1), reply.headers().get("Content-Type"));
            default ->
                throw new IOException(
                        reply.status() + ": " + body.toStringUtf8().strip());
        };
        return new Siblings(values, ByteString.copyFromUtf8(reply.headers().get(VCLOCK, "")));
    }

    private static List<ByteString> parts(String multipart, String contentType) {
        String delimiter = "\r\n--" + contentType.substring(contentType.indexOf('=') + 1);
        return Stream.of(multipart.split(Pattern.quote(delimiter), -1))
                .filter(part -> part.startsWith("\r\n"))
                .map(part -> ByteString.copyFrom(part.substring(part.indexOf("\r\n\r\n") + 4), ISO_8859_1))
                .toList();
    }

    /** One connection, and the answer that it awaits. */
    private final class Caller extends SimpleChannelInboundHandler<FullHttpResponse> {
        private final String node;
        private final Channel channel;
        private CompletableFuture<Siblings> answer = new CompletableFuture<>();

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
                                    .addLast(new HttpClientCodec(), new HttpObjectAggregator(MAX_BODY), Caller.this);
                        }
                    })
                    .connect(address.getHost(), address.getPort())
                    .syncUninterruptibly()
                    .channel();
        }

        CompletableFuture<Siblings> send(FullHttpRequest request) {
            answer = new CompletableFuture<>();
            request.headers().set("Host", node);
            channel.writeAndFlush(request, channel.voidPromise());
            return answer;
        }

        @Override
        protected void channelRead0(ChannelHandlerContext context, FullHttpResponse reply) {
            idle.add(this);
            try {
                answer.complete(siblings(reply));
            } catch (IOException refused) {
                answer.completeExceptionally(refused);
            }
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
