package dev.rondel.tools.bench;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.rondel.pb.Login;
import dev.rondel.pb.MessageCode;
import io.netty.channel.EventLoop;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Connections spread evenly over a cluster's nodes, which live until their loop stops. A request takes the open one
 * with the fewest replies outstanding, so requests are pipelined only when they outnumber the open connections. None
 * is ever sent twice.
 */
public final class RiakPool {
    private final List<RiakChannel> channels;
    private int cursor;

    private RiakPool(List<RiakChannel> channels) {
        this.channels = channels;
    }

    /** Returns once every connection has been tried. Those that failed, or later do, keep trying. */
    public static RiakPool connect(EventLoop loop, List<InetSocketAddress> nodes, int connections, Duration timeout) {
        return connect(loop, nodes, connections, timeout, null);
    }

    public static RiakPool connect(
            EventLoop loop, List<InetSocketAddress> nodes, int connections, Duration timeout, @Nullable Login login) {
        List<RiakChannel> channels = IntStream.range(0, connections)
                .mapToObj(i -> new RiakChannel(loop, nodes.get(i % nodes.size()), timeout, login))
                .toList();
        channels.stream().map(RiakChannel::start).toList().forEach(CompletableFuture::join);
        return new RiakPool(channels);
    }

    <M> CompletableFuture<M> call(MessageCode code, MessageLite request, MessageCode replyCode, Parser<M> parser) {
        RiakChannel channel = leastBusy();
        return channel == null
                ? CompletableFuture.failedFuture(new ConnectException("no node is reachable"))
                : channel.call(code, request, replyCode, parser);
    }

    private @Nullable RiakChannel leastBusy() {
        RiakChannel best = null;
        for (int i = 0; i < channels.size(); i++) {
            if (++cursor == channels.size()) cursor = 0;
            RiakChannel channel = channels.get(cursor);
            if (!channel.isOpen()) continue;
            if (channel.outstanding() == 0) return channel;
            if (best == null || channel.outstanding() < best.outstanding()) best = channel;
        }
        return best;
    }
}
