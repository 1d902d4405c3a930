package dev.rondel.server.service.shell;

import dev.rondel.server.service.Admission;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SingleThreadEventLoop;
import java.util.ArrayDeque;
import java.util.Deque;

/** One connection's written answers. Those of one pass of the loop share a flush, and stay charged until it is done. */
final class Outbox {
    private final ChannelHandlerContext context;
    private final Runnable onFlushed;
    private final Runnable flush = this::flush;
    private final Deque<Admission.Hold> written = new ArrayDeque<>();
    private int writtenSinceFlush;
    private int flushesPending;
    private boolean isFlushDue;

    Outbox(ChannelHandlerContext context, Runnable onFlushed) {
        this.context = context;
        this.onFlushed = onFlushed;
    }

    void add(Admission.Hold answered) {
        written.add(answered);
        writtenSinceFlush++;
    }

    void flushSoon() {
        if (isFlushDue) return;
        isFlushDue = true;
        ((SingleThreadEventLoop) context.channel().eventLoop()).executeAfterEventLoopIteration(flush);
    }

    private void flush() {
        isFlushDue = false;
        int answers = writtenSinceFlush;
        writtenSinceFlush = 0;
        flushesPending++;
        context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(flushed -> {
            flushesPending--;
            onFlushed.run();
            for (int i = 0; i < answers && !written.isEmpty(); i++)
                written.remove().release();
        });
    }

    /** Whether the socket has yet to take some of what was flushed. */
    boolean isWaiting() {
        return flushesPending > 0;
    }

    long heldBytes() {
        return written.stream().mapToLong(Admission.Hold::bytes).sum();
    }

    void releaseAll() {
        while (!written.isEmpty()) written.remove().release();
    }
}
