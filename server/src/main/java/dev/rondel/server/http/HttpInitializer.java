package dev.rondel.server.http;

import dev.rondel.server.monitor.Monitor;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.Limits;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpResponseEncoder;

/** Serves Riak's HTTP interface on a connection, which must belong to the node's loop. */
public final class HttpInitializer extends ChannelInitializer<SocketChannel> {
    /** For the request line, and again for the headers: room for the longest key with every byte escaped. */
    private static final int MAX_HEAD_BYTES = 4 * Limits.MAX_NAME_BYTES;

    private final Service service;
    private final Routes routes;
    private final Security security;

    public HttpInitializer(Service service, Monitor monitor, Security security) {
        this.security = security;
        this.service = service;
        this.routes = new Routes(service, monitor);
    }

    @Override
    protected void initChannel(SocketChannel channel) {
        HttpDecoderConfig limits = new HttpDecoderConfig()
                .setMaxInitialLineLength(MAX_HEAD_BYTES)
                .setMaxHeaderSize(MAX_HEAD_BYTES)
                .setMaxChunkSize(Answer.PIECE_BYTES);
        if (security.hasCertificates()) channel.pipeline().addLast(new TlsDetector(security));
        channel.pipeline()
                .addLast(
                        new HttpRequestDecoder(limits),
                        new HttpResponseEncoder(),
                        new HttpHandler(service, routes, new Gate(security, channel)));
    }
}
