package dev.rondel.pb;

import com.google.protobuf.MessageLite;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** Starts TLS on a new channel, logs in, and leaves the pipeline. */
final class LoginHandler extends SimpleChannelInboundHandler<Frame> {
    private static final int MAX_REPLY_LENGTH = 1 << 16;

    private final SSLEngine engine;
    private final RpbAuthReq request;
    private FrameDecoder decoder = new FrameDecoder(MAX_REPLY_LENGTH);
    private @Nullable SslHandler tls;

    LoginHandler(SSLEngine engine, RpbAuthReq request) {
        this.engine = engine;
        this.request = request;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        context.pipeline().addBefore(context.name(), null, decoder);
        send(context, MessageCode.START_TLS, null);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, Frame reply) throws IOException {
        if (tls == null) {
            reply.expect(MessageCode.START_TLS);
            tls = new SslHandler(engine);
            // A new decoder, so that bytes which came in the clear behind the echo cannot pass for the node's.
            context.pipeline().replace(decoder, null, tls);
            decoder = new FrameDecoder(MAX_REPLY_LENGTH);
            context.pipeline().addBefore(context.name(), null, decoder);
            send(context, MessageCode.AUTH_REQ, request);
            return;
        }
        if (!tls.handshakeFuture().isSuccess()) throw new IOException("the node spoke before TLS began");
        reply.expect(MessageCode.AUTH_RESP);
        context.pipeline().remove(decoder).remove(this);
        context.fireChannelActive();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        context.fireExceptionCaught(cause);
        var _ = context.close();
    }

    private static void send(ChannelHandlerContext context, MessageCode code, @Nullable MessageLite body) {
        var _ = context.writeAndFlush(FrameEncoder.encode(context.alloc(), code, body), context.voidPromise());
    }
}
