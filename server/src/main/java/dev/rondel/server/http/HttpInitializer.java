package dev.rondel.server.http;

import dev.rondel.server.monitor.Monitor;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.Service;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.HttpResponseEncoder;

/** Serves Riak's HTTP interface on a connection, which must belong to the node's loop. */
public final class HttpInitializer extends ChannelInitializer<SocketChannel> {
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
        HttpHandler handler = new HttpHandler(service, routes, new Gate(security, channel));
        if (security.hasCertificates()) channel.pipeline().addLast(new TlsDetector(security));
        channel.pipeline().addLast(handler.intake(), new RequestDecoder(), new HttpResponseEncoder(), handler);
    }
}
