package dev.rondel.server.pb;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.rondel.pb.FrameEncoder;
import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbErrorResp;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.shell.Answer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import org.jspecify.annotations.Nullable;

/** One frame. It is encoded only when its turn comes, straight into the buffer that is sent. */
final class PbAnswer implements Answer {
    private final MessageCode code;
    private final Progress ending;
    private @Nullable MessageLite body;
    private @Nullable ByteBuf unsent;

    private PbAnswer(MessageCode code, @Nullable MessageLite body, Progress ending) {
        this.code = code;
        this.body = body;
        this.ending = ending;
    }

    static Answer of(MessageCode code, @Nullable MessageLite body) {
        return new PbAnswer(code, body, Progress.DONE);
    }

    static Answer empty(MessageCode code) {
        return of(code, null);
    }

    static Answer error(RequestException cause) {
        return error(cause, Progress.DONE);
    }

    static Answer finalError(RequestException cause) {
        return error(cause, Progress.FINAL);
    }

    private static Answer error(RequestException cause, Progress ending) {
        RpbErrorResp.Builder error = RpbErrorResp.newBuilder()
                .setErrmsg(ByteString.copyFromUtf8(requireNonNull(cause.getMessage())))
                .setErrcode(0);
        if (cause.isOverload() || cause.category() == RequestException.Category.UNAVAILABLE) error.setUnavailable(true);
        return new PbAnswer(MessageCode.ERROR_RESP, error.build(), ending);
    }

    @Override
    public long bytes() {
        return body == null ? 0 : Integer.toUnsignedLong(body.getSerializedSize());
    }

    @Override
    public Progress write(ChannelHandlerContext out, Runnable whenReady) {
        ByteBuf frame = unsent != null ? unsent : FrameEncoder.encode(out.alloc(), code, body);
        boolean last = frame.readableBytes() <= PIECE_BYTES;
        body = null;
        unsent = last ? null : frame;
        var _ = out.write(last ? frame : frame.readRetainedSlice(PIECE_BYTES), out.voidPromise());
        return last ? ending : Progress.MORE;
    }

    @Override
    public void discard() {
        if (unsent != null) unsent.release();
        unsent = null;
    }
}
