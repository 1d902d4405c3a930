package dev.rondel.ring.shell;

import dev.rondel.ring.NodeId;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** Opens sockets to other nodes, from this node's own address. */
final class Dialler {
    // Looking up a host name blocks, which the loop must never do.
    private static final Executor RESOLVER =
            Executors.newCachedThreadPool(new DefaultThreadFactory("rondel-resolver", true));

    private final NettyLoop loop;
    private final InetSocketAddress source;

    Dialler(NettyLoop loop, InetAddress source) {
        this.loop = loop;
        this.source = new InetSocketAddress(source, 0);
    }

    /** Calls back on the loop: {@code setUp} with the socket before it connects, or {@code noSocket}. */
    void dial(NodeId peer, Function<Channel, Connection> setUp, Runnable noSocket) {
        RESOLVER.execute(() -> {
            InetSocketAddress target = new InetSocketAddress(peer.host(), peer.port());
            loop.execute(() -> {
                if (target.isUnresolved() || !connect(target, setUp)) noSocket.run();
            });
        });
    }

    private boolean connect(InetSocketAddress target, Function<Channel, Connection> setUp) {
        ChannelFuture registration =
                loop.client().handler(new ChannelInboundHandlerAdapter()).register();
        if (!registration.isSuccess()) return false;
        Connection connection = setUp.apply(registration.channel());
        var _ = registration.channel().connect(target, source).addListener(result -> {
            if (!result.isSuccess()) connection.close();
        });
        return true;
    }
}
