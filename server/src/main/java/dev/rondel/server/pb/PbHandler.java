package dev.rondel.server.pb;

import dev.rondel.pb.Frame;
import dev.rondel.pb.FrameDecoder;
import dev.rondel.pb.FrameLengthException;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.ClientHandler;
import dev.rondel.server.service.shell.Work;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;

/** Turns one connection's frames into work. */
final class PbHandler extends ClientHandler {
    private static final int HEADER_BYTES = Integer.BYTES + 1;

    private final Gate gate;
    private long bytesInDecoder;

    PbHandler(Service service, Gate gate) {
        super(service);
        this.gate = gate;
    }

    /** Goes ahead of the frame decoder, to charge what that holds of an incomplete frame. */
    ChannelHandler byteCounter() {
        return new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object message) {
                ByteBuf bytes = (ByteBuf) message;
                if (isIgnoringInput()) {
                    bytes.release();
                    return;
                }
                bytesInDecoder += bytes.readableBytes();
                context.fireChannelRead(bytes);
                if (bytesInDecoder > 0 && gate.isStartingTls()) spokeOutOfTurn(context);
                if (bytesInDecoder > Admission.SMALL_BYTES && gate.isShut())
                    submitLast(PbAnswer.finalError(RequestException.forbidden(Security.LOG_IN_FIRST)));
                if (!isIgnoringInput() && !tryHoldArriving(bytesInDecoder))
                    submitLast(PbAnswer.finalError(Errors.overload()));
            }
        };
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (isIgnoringInput()) return;
        if (gate.isStartingTls()) {
            spokeOutOfTurn(context);
            return;
        }
        Frame frame = (Frame) message;
        bytesInDecoder -= HEADER_BYTES + frame.body().size();
        releaseArriving();
        try {
            Decoding decoding = new Decoding(frame);
            Work work = gate.workFor(frame.code(), decoding);
            submit(work, decoding.bytes(), PbAnswer::error);
        } catch (RequestException e) {
            submit(PbAnswer.error(e));
        } catch (IOException e) {
            submitLast(PbAnswer.finalError(Errors.undecodable(String.valueOf(e.getMessage()))));
        }
    }

    private void spokeOutOfTurn(ChannelHandlerContext context) {
        ignoreInput();
        var unused = context.close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof FrameLengthException bad) {
            submitLast(PbAnswer.finalError(
                    bad.length() == 0
                            ? Errors.undecodable(String.valueOf(bad.getMessage()))
                            : Errors.tooLarge(bad.length())));
        } else super.exceptionCaught(context, cause);
    }

    @Override
    protected void dropArriving(ChannelHandlerContext context) {
        if (context.pipeline().get(FrameDecoder.class) != null)
            context.pipeline().remove(FrameDecoder.class);
    }
}
