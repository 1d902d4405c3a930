package dev.rondel.server.http;

import dev.rondel.server.security.Security;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;

/** Lets one port serve HTTP and HTTPS, by the first byte that the client sends. */
final class TlsDetector extends ChannelInboundHandlerAdapter {
    private static final byte HANDSHAKE_RECORD = 22;

    private final Security security;

    TlsDetector(Security security) {
        this.security = security;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf first = (ByteBuf) message;
        if (first.getByte(first.readerIndex()) == HANDSHAKE_RECORD)
            context.pipeline().addAfter(context.name(), null, security.newTlsHandler());
        context.fireChannelRead(first);
        context.pipeline().remove(this);
    }
}
