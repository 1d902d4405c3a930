package dev.rondel.lab.formats;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DefaultSocketChannelConfig;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.concurrent.Executor;

/** A node's end of a connection that exists only in memory, so that the front ends can run in virtual time. */
@SuppressWarnings("FutureReturnValueIgnored") // Nothing here can fail later.
final class SimSocket extends AbstractChannel implements SocketChannel {
    private static final InetSocketAddress ADDRESS = new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);

    /** Netty's view of a simulated loop. Its timers never fire. */
    static final class Tasks extends SingleThreadEventLoop {
        private final Executor loop;

        Tasks(Executor loop) {
            super(null, loop, false);
            this.loop = loop;
        }

        @Override
        public boolean inEventLoop(Thread thread) {
            return true;
        }

        @Override
        public void execute(Runnable task) {
            loop.execute(task);
        }

        /** Netty calls this when it is given a task for the end of the turn. */
        @Override
        protected void wakeup(boolean inEventLoop) {
            loop.execute(this::afterRunningAllTasks);
        }

        @Override
        protected void run() {
            throw new UnsupportedOperationException("the simulation runs the tasks");
        }
    }

    // The socket is never opened, as no option reaches it.
    private final SocketChannelConfig config = new DefaultSocketChannelConfig(this, new Socket()) {
        @Override
        public <T> boolean setOption(ChannelOption<T> option, T value) {
            return true;
        }
    }.setAllocator(UnpooledByteBufAllocator.DEFAULT);
    private final Encoder written = new Encoder();
    private boolean isOpen = true;

    SimSocket() {
        super(null);
    }

    /** Delivers the bytes in two reads, then the end of the input. */
    void serve(Tasks tasks, ChannelHandler initializer, Bytes input) {
        pipeline().addLast(initializer);
        tasks.register(this);
        int half = input.length() / 2;
        for (Bytes part : new Bytes[] {input.slice(0, half), input.from(half)})
            tasks.execute(() -> pipeline()
                    .fireChannelRead(Unpooled.wrappedBuffer(part.toArray()))
                    .fireChannelReadComplete());
        tasks.execute(() -> pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE));
    }

    Bytes written() {
        return written.toBytes();
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer queued) {
        while (queued.current() instanceof ByteBuf bytes) {
            written.raw(Bytes.wrap(ByteBufUtil.getBytes(bytes)));
            queued.remove();
        }
    }

    @Override
    protected void doClose() {
        isOpen = false;
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new AbstractUnsafe() {
            @Override
            public void connect(SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                throw new UnsupportedOperationException("it is connected");
            }
        };
    }

    @Override
    public SocketChannelConfig config() {
        return config;
    }

    @Override
    public boolean isOpen() {
        return isOpen;
    }

    @Override
    public boolean isActive() {
        return isOpen;
    }

    @Override
    public ChannelMetadata metadata() {
        return new ChannelMetadata(false);
    }

    @Override
    public ServerSocketChannel parent() {
        return null;
    }

    @Override
    public InetSocketAddress localAddress() {
        return ADDRESS;
    }

    @Override
    public InetSocketAddress remoteAddress() {
        return ADDRESS;
    }

    @Override
    protected SocketAddress localAddress0() {
        return ADDRESS;
    }

    @Override
    protected SocketAddress remoteAddress0() {
        return ADDRESS;
    }

    @Override
    protected boolean isCompatible(EventLoop loop) {
        return true;
    }

    @Override
    protected void doBind(SocketAddress local) {}

    @Override
    protected void doDisconnect() {}

    @Override
    protected void doBeginRead() {}

    @Override
    public boolean isInputShutdown() {
        return !isOpen;
    }

    @Override
    public ChannelFuture shutdownInput() {
        return close();
    }

    @Override
    public ChannelFuture shutdownInput(ChannelPromise promise) {
        return close(promise);
    }

    @Override
    public boolean isOutputShutdown() {
        return !isOpen;
    }

    @Override
    public ChannelFuture shutdownOutput() {
        return close();
    }

    @Override
    public ChannelFuture shutdownOutput(ChannelPromise promise) {
        return close(promise);
    }

    @Override
    public boolean isShutdown() {
        return !isOpen;
    }

    @Override
    public ChannelFuture shutdown() {
        return close();
    }

    @Override
    public ChannelFuture shutdown(ChannelPromise promise) {
        return close(promise);
    }
}
