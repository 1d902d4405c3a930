package dev.rondel.server.pb;

import dev.rondel.pb.MessageCode;
import dev.rondel.pb.RpbAuthReq;
import dev.rondel.server.security.Caller;
import dev.rondel.server.security.Need;
import dev.rondel.server.security.Security;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.shell.Answer;
import dev.rondel.server.service.shell.Work;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One connection's way in while security is on: StartTLS, then a login, and then a check of each request's need. */
final class Gate {
    private static final int MAX_FAILURES = 3;
    private static final int FAILURE_DELAY_SECONDS = 5;

    private enum Stage {
        CLEAR,
        STARTING_TLS,
        SECURED
    }

    private final Security security;
    private final Channel channel;
    private final Dispatcher dispatcher;
    private Stage stage = Stage.CLEAR;
    private @Nullable Caller caller;
    private int failures;

    Gate(Security security, Channel channel, Dispatcher dispatcher) {
        this.security = security;
        this.channel = channel;
        this.dispatcher = dispatcher;
    }

    /** Until the echo of StartTLS is sent, any byte that arrives is in the clear and could pass for a secured one. */
    boolean isStartingTls() {
        return stage == Stage.STARTING_TLS;
    }

    /** Whether the client has yet to log in, and so has no reason to send much. */
    boolean isShut() {
        return caller == null && security.isOn();
    }

    Work workFor(int code, Decoding body) throws IOException {
        if (!security.isOn()) return dispatcher.workFor(code, body);
        if (stage != Stage.SECURED) {
            if (code != MessageCode.START_TLS.number())
                throw RequestException.forbidden("Security is enabled, please STARTTLS first");
            stage = Stage.STARTING_TLS;
            return Work.answering(Need.NOTHING, new Echo());
        }
        if (code == MessageCode.AUTH_REQ.number())
            return logIn(body.as(RpbAuthReq.parser(), RpbAuthReq::getDescriptor));
        Caller known = caller;
        if (known == null || !security.isValid(known)) throw RequestException.forbidden(Security.LOG_IN_FIRST);
        Work work = dispatcher.workFor(code, body);
        return work.doing(() -> {
            security.require(known, work.need());
            return work.task().get();
        });
    }

    private Work logIn(RpbAuthReq request) {
        caller = null;
        return Work.changingMetadata(
                Need.NOTHING,
                () -> security.logIn(
                                request.getUser().toStringUtf8(),
                                request.getPassword().toByteArray(),
                                channel)
                        .thenCompose(found -> {
                            caller = found.orElse(null);
                            return caller == null
                                    ? refuse()
                                    : CompletableFuture.completedFuture(PbAnswer.empty(MessageCode.AUTH_RESP));
                        }));
    }

    private CompletableFuture<Answer> refuse() {
        RequestException refusal = RequestException.forbidden("Authentication failed");
        Answer answer = ++failures < MAX_FAILURES ? PbAnswer.error(refusal) : PbAnswer.finalError(refusal);
        CompletableFuture<Answer> later = new CompletableFuture<>();
        var _ = channel.eventLoop().schedule(() -> later.complete(answer), FAILURE_DELAY_SECONDS, TimeUnit.SECONDS);
        return later;
    }

    /** The last frame in the clear. */
    private final class Echo implements Answer {
        @Override
        public long bytes() {
            return 0;
        }

        @Override
        public Progress write(ChannelHandlerContext out, Runnable whenReady) {
            Progress progress = PbAnswer.empty(MessageCode.START_TLS).write(out, whenReady);
            out.flush();
            out.pipeline().addFirst(security.newTlsHandler());
            stage = Stage.SECURED;
            return progress;
        }

        @Override
        public void discard() {}
    }
}
