package dev.rondel.pb;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Writes a message into the buffer that a Netty channel sends. */
public final class FrameEncoder {
    /** Protobuf writes each field to an array so much faster than to a buffer that, up to here, a copy pays. */
    private static final int MAX_COPIED_BYTES = 16 << 10;

    private FrameEncoder() {}

    /** A frame holding {@code body}, which is null for the messages that have none. */
    public static ByteBuf encode(ByteBufAllocator allocator, MessageCode code, @Nullable MessageLite body) {
        int size = body == null ? 0 : body.getSerializedSize();
        ByteBuf frame = allocator.ioBuffer(Frame.HEADER_BYTES + size);
        frame.writeInt(size + 1).writeByte(code.number());
        if (body == null || size == 0) return frame;
        if (size <= MAX_COPIED_BYTES) return frame.writeBytes(body.toByteArray());
        try {
            CodedOutputStream out = CodedOutputStream.newInstance(frame.nioBuffer(Frame.HEADER_BYTES, size));
            body.writeTo(out);
            out.flush();
        } catch (IOException e) {
            frame.release();
            throw new UncheckedIOException(e);
        }
        return frame.writerIndex(Frame.HEADER_BYTES + size);
    }
}
