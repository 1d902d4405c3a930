package dev.rondel.server.pb;

import dev.rondel.pb.FrameDecoder;
import dev.rondel.server.admin.Admin;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.Service;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.socket.SocketChannel;

/** Serves Riak's Protocol Buffers interface on a connection, which must belong to the node's loop. */
public final class PbInitializer extends ChannelInitializer<SocketChannel> {
    private final Service service;
    private final Admin admin;
    private final Security security;

    public PbInitializer(Service service, Admin admin, Security security) {
        this.security = security;
        this.service = service;
        this.admin = admin;
    }

    @Override
    protected void initChannel(SocketChannel channel) {
        FrameDecoder decoder = new FrameDecoder(service.limits().maxRequestBytes());
        PbHandler handler =
                new PbHandler(service, new Gate(security, channel, new Dispatcher(service, admin)), decoder);
        channel.pipeline().addLast(handler.intake(), decoder, handler);
        service.meter().pbConnected();
        channel.closeFuture().addListener(_ -> service.meter().pbDisconnected());
    }
}
