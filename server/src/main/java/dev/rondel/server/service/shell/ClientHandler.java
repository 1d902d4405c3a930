package dev.rondel.server.service.shell;

import static java.util.Objects.requireNonNull;

import dev.rondel.server.security.Need;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer.Progress;
import dev.rondel.server.service.shell.Work.Effect;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection, whatever its protocol. Requests start in order, run side by side and are answered in order.
 *
 * <p>All of that happens in turns, each a task on the loop. So replica traffic that came in the same poll as a request
 * is applied before the request starts, and all the answers of one pass of the loop share one flush.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close reaches this handler as an event.
public abstract class ClientHandler extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ClientHandler.class);
    private static final int FIRST_WINDOW = 4;
    private static final int WIDEST_WINDOW = 256;
    private static final int READ_AHEAD_BYTES = 4 << 20;
    private static final int STALL_SECONDS = 60;

    private final Service service;
    private final Admission.Hold arriving;
    private final Deque<Call> waiting = new ArrayDeque<>();
    private final Deque<Call> started = new ArrayDeque<>();
    private final Runnable turn = this::takeTurn;
    private final Runnable flush = this::flushNow;
    private final Runnable wake = this::requestTurn;
    private final CompletableFuture<@Nullable Void> lastAnswerSent = new CompletableFuture<>();
    private @Nullable ChannelHandlerContext context;
    private @Nullable Future<?> stallCheck;

    /** How many requests may be started and unanswered. It narrows when replies turn out to be large. */
    private int window = FIRST_WINDOW;

    private long unansweredBytes;
    private boolean turnRequested;
    private boolean flushRequested;
    private boolean midRequest;
    private boolean arrivingBeforeDrain;
    private boolean progressed;
    private boolean inputEnded;
    private boolean ignoringInput;
    private boolean ended;

    protected ClientHandler(Service service) {
        this.service = service;
        this.arriving = service.admission().newHold();
    }

    /**
     * Queues a request behind those before it.
     *
     * @param bytes the memory that the request holds
     * @param refusal makes the answer to give if it fails
     */
    protected final void submit(Work work, long bytes, Function<RequestException, Answer> refusal) {
        if (ignoringInput) return;
        Call call = new Call(work, bytes, refusal);
        boolean mayShed = work.isOnKey() || bytes > Admission.SMALL_BYTES;
        if (isTooLate(work))
            call = new Call(Work.answering(Need.NOTHING, refusal.apply(Errors.stopping())), 0, refusal);
        else if (!call.hold.tryResize(bytes) && mayShed)
            call = new Call(Work.answering(Need.NOTHING, call.shed()), 0, refusal);
        // An interim answer comes while its request is still arriving.
        if (!midRequest) arrivingBeforeDrain = false;
        waiting.add(call);
        unansweredBytes += call.requestBytes;
        if (isBackedUp()) context().channel().config().setAutoRead(false);
        requestTurn();
    }

    /** A draining node still answers health checks, so that load balancers learn why it refuses the rest. */
    private boolean isTooLate(Work work) {
        return service.admission().isDraining()
                && !arrivingBeforeDrain
                && !work.need().equals(Need.NOTHING);
    }

    /** Called as the drain begins. Completes once the requests under way are answered, one still arriving included. */
    final CompletableFuture<@Nullable Void> drain() {
        arrivingBeforeDrain = midRequest;
        requestTurn();
        return lastAnswerSent;
    }

    /** Queues an answer that takes no work. */
    protected final void submit(Answer answer) {
        submit(Work.answering(Need.NOTHING, answer), 0, unused -> answer);
    }

    /** Queues a {@linkplain Progress#FINAL final} answer, and drops all that the client sends from now on. */
    protected final void submitLast(Answer answer) {
        submit(answer);
        ignoreInput();
    }

    protected final boolean isIgnoringInput() {
        return ignoringInput;
    }

    /** Says that a request has begun, though none of its body has come. */
    protected final void beginArriving() {
        midRequest = true;
        progressed = true;
    }

    /** Says how much of an incomplete request is held. Returns false if there is no room for it. */
    protected final boolean tryHoldArriving(long bytes) {
        midRequest = bytes > 0;
        progressed = true;
        if (bytes <= Admission.SMALL_BYTES) arriving.resize(bytes);
        else if (!arriving.tryResize(bytes)) {
            service.meter().requestShed();
            return false;
        }
        return true;
    }

    /** Says that the request which was arriving is now whole. */
    protected final void releaseArriving() {
        midRequest = false;
        arriving.release();
    }

    /** Frees what has arrived of an incomplete request. */
    protected abstract void dropArriving(ChannelHandlerContext context);

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        context = added;
        added.channel().config().setOption(ChannelOption.TCP_NODELAY, true);
        added.channel().config().setOption(ChannelOption.SO_KEEPALIVE, true);
        added.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        stallCheck = added.executor()
                .scheduleWithFixedDelay(this::closeIfStalled, STALL_SECONDS, STALL_SECONDS, TimeUnit.SECONDS);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext removed) {
        requireNonNull(stallCheck).cancel(false);
        end();
        lastAnswerSent.complete(null);
    }

    @Override
    public final void channelWritabilityChanged(ChannelHandlerContext unused) {
        if (context().channel().isWritable()) requestTurn();
    }

    @Override
    public final void userEventTriggered(ChannelHandlerContext unused, Object event) {
        if (!(event instanceof ChannelInputShutdownEvent)) return;
        inputEnded = true;
        if (ended) closeWhenWritten();
        else requestTurn();
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext failed, Throwable cause) {
        if (!(cause instanceof IOException
                || cause instanceof UncheckedIOException
                || cause.getCause() instanceof SSLException))
            LOG.error("Closing the connection from {}", failed.channel().remoteAddress(), cause);
        failed.close();
    }

    private ChannelHandlerContext context() {
        return requireNonNull(context);
    }

    private void requestTurn() {
        if (turnRequested || ended) return;
        turnRequested = true;
        service.loop().execute(turn);
    }

    private void takeTurn() {
        boolean wrote = false;
        try {
            do {
                wrote |= writeAnswers();
            } while (startRequests());
        } catch (RuntimeException e) {
            exceptionCaught(context(), e);
            return;
        } finally {
            turnRequested = false;
        }
        if (wrote) requestFlush();
        if (ended) return;
        boolean allAnswered = waiting.isEmpty() && started.isEmpty();
        if (allAnswered && !midRequest && service.admission().isDraining()) hangUp();
        else if (!inputEnded) context().channel().config().setAutoRead(ignoringInput || !isBackedUp());
        else if (allAnswered) closeWhenWritten();
    }

    private void requestFlush() {
        if (flushRequested) return;
        flushRequested = true;
        ((SingleThreadEventLoop) context().channel().eventLoop()).executeAfterEventLoopIteration(flush);
    }

    private void flushNow() {
        flushRequested = false;
        context().flush();
    }

    /** Whether to leave further requests in the socket, which slows the client down rather than shed its load. */
    private boolean isBackedUp() {
        return waiting.size() >= WIDEST_WINDOW
                || unansweredBytes > READ_AHEAD_BYTES
                || (!waiting.isEmpty() && !context().channel().isWritable());
    }

    private boolean writeAnswers() {
        boolean wrote = false;
        while (!started.isEmpty() && context().channel().isWritable()) {
            Answer answer = started.getFirst().answer;
            if (answer == null) break;
            Progress progress = answer.write(context(), wake);
            wrote = true;
            progressed = true;
            if (progress == Progress.WAITING) break;
            if (progress != Progress.MORE) retire(started.removeFirst());
            if (progress == Progress.FINAL) hangUp();
        }
        return wrote;
    }

    private void retire(Call call) {
        unansweredBytes -= call.requestBytes;
        call.hold.release();
    }

    private boolean startRequests() {
        boolean any = false;
        while (!waiting.isEmpty() && started.size() < window && mayStart(waiting.getFirst().work)) {
            Call call = waiting.removeFirst();
            started.add(call);
            call.start();
            any = true;
        }
        return any;
    }

    private boolean mayStart(Work next) {
        for (Call earlier : started) {
            if (earlier.answer == null && next.mustFollow(earlier.work)) return false;
        }
        return context().channel().isWritable();
    }

    /** Closing with input unread would reset the connection, and the client might never see its last answer. */
    private void hangUp() {
        end();
        if (inputEnded) {
            closeWhenWritten();
            return;
        }
        context().channel().config().setAutoRead(true);
        context().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> {
            ((DuplexChannel) context().channel()).shutdownOutput();
            lastAnswerSent.complete(null);
        });
    }

    private void closeWhenWritten() {
        context()
                .writeAndFlush(Unpooled.EMPTY_BUFFER)
                .addListener(written -> context().close());
    }

    private void closeIfStalled() {
        boolean owesInput = midRequest && context().channel().config().isAutoRead();
        if (!progressed && (ended || owesInput || !context().channel().isWritable()))
            context().close();
        progressed = false;
    }

    protected final void ignoreInput() {
        if (ignoringInput) return;
        ignoringInput = true;
        arriving.release();
        dropArriving(context());
    }

    private void end() {
        ended = true;
        ignoreInput();
        for (Call call : waiting) call.hold.release();
        for (Call call : started) call.discardIfAnswered();
        waiting.clear();
        started.clear();
    }

    /** A request from its arrival until its answer is written. */
    private final class Call {
        final Work work;
        final long requestBytes;
        final Function<RequestException, Answer> refusal;
        final Admission.Hold hold = service.admission().newHold();

        @Nullable
        Answer answer;

        Call(Work work, long requestBytes, Function<RequestException, Answer> refusal) {
            this.requestBytes = requestBytes;
            this.work = work;
            this.refusal = refusal;
        }

        Answer shed() {
            service.meter().requestShed();
            return refusal.apply(Errors.overload());
        }

        void start() {
            if (work.isOnKey() && !service.admission().tryStart()) {
                answer = shed();
                return;
            }
            try {
                work.task().get().whenComplete(this::finish);
            } catch (RuntimeException e) {
                finish(null, e);
            }
        }

        private Answer refuse(RequestException cause) {
            if (cause.category() == RequestException.Category.UNAVAILABLE)
                service.meter().requestFailed();
            return refusal.apply(cause);
        }

        private void finish(@Nullable Answer result, @Nullable Throwable failure) {
            if (work.isOnKey()) service.admission().finish();
            Answer given = result != null ? result : refuse(RequestException.of(requireNonNull(failure)));
            window = given.bytes() > Admission.SMALL_BYTES ? FIRST_WINDOW : Math.min(window + 1, WIDEST_WINDOW);
            // A reply counts half, as the budget allows for the copies that a request leads to.
            long charge = requestBytes + given.bytes() / 2;
            // The reply to a write is never dropped, as "overload" tells the client that nothing was done.
            if (work.effect() != Effect.READS_KEY) hold.resize(charge);
            else if (!hold.tryResize(charge)) {
                given.discard();
                given = shed();
            }
            answer = given;
            if (ended) discardIfAnswered();
            else requestTurn();
        }

        void discardIfAnswered() {
            if (answer == null) return;
            answer.discard();
            hold.release();
        }
    }
}
