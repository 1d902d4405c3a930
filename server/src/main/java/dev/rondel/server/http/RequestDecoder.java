package dev.rondel.server.http;

import dev.rondel.server.service.Limits;
import dev.rondel.server.service.shell.Answer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.List;

/** Netty's decoder with Rondel's limits, which tells how much memory it holds. */
final class RequestDecoder extends HttpRequestDecoder {
    /** For the request line, and again for the headers: room for the longest key with every byte escaped. */
    private static final int MAX_HEAD_BYTES = 4 * Limits.MAX_NAME_BYTES;

    /** A header of four bytes takes this many times as much once decoded. */
    private static final int SWELLING = 32;

    private static final int LONG_LINE_BYTES = 4096;

    private long headBytes;
    private boolean sawLongLine;

    RequestDecoder() {
        super(new HttpDecoderConfig()
                .setMaxInitialLineLength(MAX_HEAD_BYTES)
                .setMaxHeaderSize(MAX_HEAD_BYTES)
                .setMaxChunkSize(Answer.PIECE_BYTES));
    }

    /** At least the memory of what has been read and not yet passed on. */
    long heldBytes() {
        return headBytes * SWELLING
                + (actualReadableBytes() > 0 ? internalBuffer().capacity() : 0);
    }

    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) throws Exception {
        int start = in.readerIndex();
        super.decode(context, in, out);
        int taken = in.readerIndex() - start;
        headBytes = out.isEmpty() ? headBytes + taken : 0;
        sawLongLine |= taken > LONG_LINE_BYTES;
        // Netty keeps a buffer as large as the longest line for as long as the decoder lives.
        if (sawLongLine && !out.isEmpty() && out.getLast() instanceof LastHttpContent && !context.isRemoved())
            context.pipeline().replace(this, null, new RequestDecoder());
    }
}
