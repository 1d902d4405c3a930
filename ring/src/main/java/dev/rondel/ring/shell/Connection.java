package dev.rondel.ring.shell;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.NodeId;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One socket to another node. It moves frames and counts silence; {@link Links} decides what it is for. */
final class Connection extends ChannelInboundHandlerAdapter implements FrameReader.Listener {
    private static final int MAX_IO_BYTES = 1 << 20;

    private final Links links;
    private final NettyLoop loop;
    private final Channel channel;
    private final FrameReader reader = new FrameReader(this);
    private final FrameQueue queue = new FrameQueue();
    private final Runnable flush = this::flush;
    private final @Nullable NodeId dialled;

    private @Nullable Hello hello;
    private boolean adopted;
    private boolean closed;
    private boolean flushDue;
    private int ticksSinceRead;
    private int ticksSinceWrite;

    /** @param dialled the node that this end is calling, or null if the other end called */
    Connection(Links links, NettyLoop loop, Channel channel, @Nullable NodeId dialled) {
        this.links = links;
        this.loop = loop;
        this.channel = channel;
        this.dialled = dialled;
        channel.config().setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(4096, 4096, MAX_IO_BYTES));
    }

    @Nullable
    NodeId dialled() {
        return dialled;
    }

    /** The latest that the other end has said of itself. Only for a connection that has been greeted. */
    Hello hello() {
        return requireNonNull(hello);
    }

    boolean isGreeted() {
        return hello != null;
    }

    /** Makes this the link to its peer. */
    void adopt() {
        adopted = true;
    }

    boolean isAdopted() {
        return adopted;
    }

    void tick() {
        ticksSinceRead++;
        ticksSinceWrite++;
    }

    int ticksSinceRead() {
        return ticksSinceRead;
    }

    int ticksSinceWrite() {
        return ticksSinceWrite;
    }

    long queuedBytes() {
        return queue.bytes();
    }

    void sendMessage(Bytes header, Bytes body) {
        queue.addMessage(header, body);
        flushAfterTurn();
    }

    void sendHello(Hello own) {
        queue.addControl(own.encode());
        flushAfterTurn();
    }

    void sendHeartbeat() {
        queue.addControl(Bytes.EMPTY);
        flushAfterTurn();
    }

    /** Nothing is heard from the connection after this, not even what it has already read. */
    void close() {
        if (closed) return;
        closed = true;
        var _ = channel.close();
        links.closed(this);
    }

    @Override
    public boolean acceptsMessages() {
        return adopted;
    }

    @Override
    public void message(Bytes payload) {
        if (!closed) links.received(hello().from(), payload);
    }

    @Override
    public void control(Bytes payload) {
        if (closed) return;
        if (payload.isEmpty()) {
            if (hello == null) throw new MalformedException("it sent no handshake");
            if (!adopted) links.offered(this);
            return;
        }
        Hello latest = Hello.decode(payload);
        if (hello == null) links.greeted(this, latest);
        else if (!hello.from().equals(latest.from())) throw new MalformedException("it changed its name");
        hello = latest;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (dialled != null) sendHello(links.helloTo(dialled));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object input) {
        ByteBuf bytes = (ByteBuf) input;
        try {
            if (closed) return;
            // Only a link earns time by talking: a handshake must end by its deadline.
            if (adopted) {
                ticksSinceRead = 0;
                links.heard(this);
            }
            reader.read(bytes);
        } finally {
            bytes.release();
        }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) flushNextTurn();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof MalformedException || cause.getCause() instanceof SSLException) {
            if (!closed) links.complain("Closed the connection with " + channel.remoteAddress(), cause);
        } else if (!(cause instanceof IOException)) {
            NettyLoop.report(cause);
        }
        close();
    }

    private void flushAfterTurn() {
        if (flushDue) return;
        flushDue = true;
        loop.afterTurn(flush);
    }

    /** One buffer a turn, so that a huge message cannot keep the loop from its other work. */
    private void flushNextTurn() {
        if (flushDue || queue.bytes() == 0) return;
        flushDue = true;
        loop.execute(flush);
    }

    private void flush() {
        flushDue = false;
        if (closed || !channel.isWritable() || queue.bytes() == 0) return;
        ByteBuf out = channel.alloc().ioBuffer((int) Math.min(queue.bytes(), MAX_IO_BYTES));
        queue.drainTo(out);
        ticksSinceWrite = 0;
        var _ = channel.writeAndFlush(out, channel.voidPromise());
        if (channel.isWritable()) flushNextTurn();
    }
}
