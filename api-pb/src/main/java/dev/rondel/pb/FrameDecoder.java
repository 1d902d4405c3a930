package dev.rondel.pb;

import com.google.protobuf.UnsafeByteOperations;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.util.Arrays;

/**
 * Cuts a connection's bytes into {@link Frame}s, which need no release.
 *
 * <p>A bad length raises one {@link FrameLengthException} as soon as its four bytes are in, and all later input is
 * dropped. A body's buffer doubles as bytes arrive, so copying stays linear and a length alone reserves no memory.
 */
public final class FrameDecoder extends SimpleChannelInboundHandler<ByteBuf> {
    private static final byte[] EMPTY = {};

    private final int maxLength;
    private int headerBytesRead;
    private int lengthField;
    private int code;
    private int bodySize;
    private byte[] body = EMPTY;
    private int bodyBytesRead;
    private boolean skipping;
    private boolean refused;

    /** Accepts frames whose code and body take at most {@code maxLength} bytes together. */
    public FrameDecoder(int maxLength) {
        super(ByteBuf.class);
        this.maxLength = maxLength;
    }

    public boolean isMidFrame() {
        return headerBytesRead > 0;
    }

    /** The memory taken by the frame that is arriving. */
    public int heldBytes() {
        return body.length;
    }

    /** Drops the frame that is arriving, with all that is still to come of it. */
    public void skipFrame() {
        skipping = isMidFrame();
        body = EMPTY;
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf in) {
        try {
            while (!refused && readHeader(in) && readBody(in)) endFrame(context);
        } catch (FrameLengthException e) {
            refused = true;
            context.fireExceptionCaught(e);
        }
    }

    private boolean readHeader(ByteBuf in) throws FrameLengthException {
        while (headerBytesRead < Frame.HEADER_BYTES && in.isReadable()) {
            int next = in.readUnsignedByte();
            if (++headerBytesRead > Frame.LENGTH_BYTES) code = next;
            else lengthField = lengthField << 8 | next;
            if (headerBytesRead == Frame.LENGTH_BYTES) {
                bodySize = FrameLengthException.checkedBodySize(lengthField, maxLength);
            }
        }
        return headerBytesRead == Frame.HEADER_BYTES;
    }

    private boolean readBody(ByteBuf in) {
        int arrived = Math.min(in.readableBytes(), bodySize - bodyBytesRead);
        int total = bodyBytesRead + arrived;
        if (skipping) {
            in.skipBytes(arrived);
        } else {
            if (total > body.length) body = Arrays.copyOf(body, (int) Math.min(bodySize, 2L * total));
            in.readBytes(body, bodyBytesRead, arrived);
        }
        bodyBytesRead = total;
        return total == bodySize;
    }

    private void endFrame(ChannelHandlerContext context) {
        Frame frame = new Frame(code, UnsafeByteOperations.unsafeWrap(body));
        body = EMPTY;
        headerBytesRead = 0;
        bodyBytesRead = 0;
        if (skipping) skipping = false;
        else context.fireChannelRead(frame);
    }
}
