package dev.rondel.server.pb;

import dev.rondel.pb.Frame;
import dev.rondel.pb.FrameDecoder;
import dev.rondel.pb.FrameLengthException;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.ClientHandler;
import dev.rondel.server.service.shell.Work;
import io.netty.channel.ChannelHandlerContext;
import java.io.IOException;

/** Turns one connection's frames into work. */
final class PbHandler extends ClientHandler {
    private final Gate gate;
    private final FrameDecoder decoder;

    PbHandler(Service service, Gate gate, FrameDecoder decoder) {
        super(service);
        this.gate = gate;
        this.decoder = decoder;
    }

    @Override
    protected void checkArriving(ChannelHandlerContext context) {
        if (!decoder.isMidFrame()) {
            releaseArriving();
        } else if (gate.isStartingTls()) {
            spokeOutOfTurn(context);
        } else if (decoder.heldBytes() > Admission.SMALL_BYTES && gate.isShut()) {
            submitLast(RequestException.forbidden(Security.LOG_IN_FIRST));
        } else if (!tryHoldArriving(decoder.heldBytes())) {
            decoder.skipFrame();
            submit(PbAnswer.error(Errors.overload()));
        }
    }

    @Override
    protected Answer lastAnswer(RequestException cause) {
        return PbAnswer.finalError(cause);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (isIgnoringInput()) return;
        if (gate.isStartingTls()) {
            spokeOutOfTurn(context);
            return;
        }
        Frame frame = (Frame) message;
        releaseArriving();
        try {
            Decoding decoding = new Decoding(frame);
            Work work = gate.workFor(frame.code(), decoding);
            submit(work, decoding.bytes(), PbAnswer::error);
        } catch (RequestException e) {
            submit(PbAnswer.error(e));
        } catch (IOException e) {
            submitLast(Errors.undecodable(String.valueOf(e.getMessage())));
        }
    }

    private void spokeOutOfTurn(ChannelHandlerContext context) {
        ignoreInput();
        var _ = context.close();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof FrameLengthException bad) {
            submitLast(
                    bad.length() == 0
                            ? Errors.undecodable(String.valueOf(bad.getMessage()))
                            : Errors.tooLarge(bad.length()));
        } else super.exceptionCaught(context, cause);
    }

    @Override
    protected void dropArriving(ChannelHandlerContext context) {
        decoder.skipFrame();
    }
}
