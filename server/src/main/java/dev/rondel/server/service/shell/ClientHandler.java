package dev.rondel.server.service.shell;

import static java.util.Objects.requireNonNull;

import dev.rondel.server.security.Need;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Turnstile;
import dev.rondel.server.service.shell.Answer.Progress;
import dev.rondel.server.service.shell.Work.Effect;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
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

    /** About the most that the replies to one window should take. */
    private static final int WINDOW_BYTES = 1 << 20;

    /** About what the smallest request takes while it waits. */
    private static final int CALL_BYTES = 512;

    /** Less than this does not count as progress, or a trickle could keep any amount of memory. */
    private static final int PROGRESS_BYTES = 1024;

    private final Service service;
    private final Turnstile turnstile;
    private final Turnstile.Pass pass;
    private final Admission.Hold arriving;
    private final Deque<Call> waiting = new ArrayDeque<>();
    private final Deque<Call> started = new ArrayDeque<>();

    /** Answered, and charged until the socket has taken the answer. */
    private final Deque<Admission.Hold> written = new ArrayDeque<>();

    private final Runnable turn = this::takeTurn;
    private final Runnable flush = this::flushNow;
    private final Runnable wake = this::requestTurn;
    private final CompletableFuture<@Nullable Void> lastAnswerSent = new CompletableFuture<>();
    private @Nullable ChannelHandlerContext context;

    /** How many requests may be started and unanswered. It narrows when replies turn out to be large. */
    private int window = FIRST_WINDOW;

    private long unansweredBytes;
    private int writtenSinceFlush;
    private int flushesPending;
    private int bytesSinceProgress;
    private int stalledSweeps;
    private long usualRequestBytes = CALL_BYTES;
    private boolean isBacklogged;
    private boolean turnRequested;
    private boolean flushRequested;
    private boolean midRequest;
    private boolean arrivingBeforeDrain;
    private boolean inputEnded;
    private boolean ignoringInput;
    private boolean ended;

    protected ClientHandler(Service service) {
        this.service = service;
        this.turnstile = service.turnstile();
        this.pass = turnstile.passFor(new InLine());
        this.arriving = service.admission().newArrivalHold();
    }

    /** Goes ahead of the decoder, to charge what is held of an incomplete request after each read. */
    public final ChannelHandler intake() {
        return new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext intake, Object message) {
                ByteBuf bytes = (ByteBuf) message;
                if (ignoringInput) {
                    bytes.release();
                    return;
                }
                bytesSinceProgress += bytes.readableBytes();
                if (bytesSinceProgress >= PROGRESS_BYTES) progressed();
                intake.fireChannelRead(bytes);
                if (ignoringInput) dropArriving(context());
                else checkArriving(context());
            }
        };
    }

    /**
     * Queues a request behind those before it.
     *
     * @param bytes the memory that the request holds
     * @param refusal makes the answer to give if it fails
     */
    protected final void submit(Work work, long bytes, Function<RequestException, Answer> refusal) {
        if (ignoringInput) return;
        Call call = new Call(work, CALL_BYTES + bytes, refusal);
        if (isTooLate(work)) {
            call.refuseUnstarted(refusal.apply(Errors.stopping()));
        } else if (!call.hold.tryResize(call.requestBytes)) {
            if (service.admission().isOverdrawn() && !waiting.isEmpty()) {
                call.refuseUnstarted(shed(this::lastAnswer));
                ignoreInput();
            } else if (work.isOnKey() || bytes > Admission.SMALL_BYTES) {
                call.refuseUnstarted(shed(refusal));
                rest();
            } else call.hold.resize(call.requestBytes);
        }
        // An interim answer comes while its request is still arriving.
        if (!midRequest) arrivingBeforeDrain = false;
        waiting.add(call);
        noteBacklog();
        usualRequestBytes += (Math.min(bytes, Admission.SMALL_BYTES) - usualRequestBytes) / 8;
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
        submit(Work.answering(Need.NOTHING, answer), 0, _ -> answer);
    }

    /** Queues a {@linkplain Progress#FINAL final} answer, and drops all that the client sends from now on. */
    protected final void submitLast(Answer answer) {
        submit(answer);
        ignoreInput();
    }

    protected final void submitLast(RequestException cause) {
        submitLast(lastAnswer(cause));
    }

    protected final boolean isIgnoringInput() {
        return ignoringInput;
    }

    /** Says that a request has begun, though none of its body has come. */
    protected final void beginArriving() {
        midRequest = true;
    }

    /** Says how much of an incomplete request is held. Returns false if there is no room, and it must be dropped. */
    protected final boolean tryHoldArriving(long bytes) {
        midRequest = true;
        if (arriving.tryResize(bytes)) return true;
        arriving.release();
        service.meter().requestShed();
        return false;
    }

    /** Says that the request which was arriving is now whole. */
    protected final void releaseArriving() {
        if (midRequest) progressed();
        midRequest = false;
        arriving.release();
    }

    /** Called after each read, to {@linkplain #tryHoldArriving hold} or {@linkplain #releaseArriving release}. */
    protected abstract void checkArriving(ChannelHandlerContext context);

    /** The refusal as a {@linkplain Progress#FINAL final} answer. */
    protected abstract Answer lastAnswer(RequestException cause);

    /** Frees what has arrived of an incomplete request. */
    protected abstract void dropArriving(ChannelHandlerContext context);

    @Override
    public void handlerAdded(ChannelHandlerContext added) {
        context = added;
        added.channel().config().setOption(ChannelOption.TCP_NODELAY, true);
        added.channel().config().setOption(ChannelOption.SO_KEEPALIVE, true);
        added.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        // A socket otherwise takes megabytes for a client that reads nothing, and all that work is wasted.
        added.channel().config().setOption(EpollChannelOption.TCP_NOTSENT_LOWAT, (long) Answer.PIECE_BYTES);
        added.channel().config().setRecvByteBufAllocator(new ReadSizes(this::readBytes));
    }

    /** A long request cannot swell into many, so it may be read in ever larger steps. */
    private int readBytes() {
        return (int) Math.max(
                service.admission().readBytes(readAhead() * usualRequestBytes),
                Math.min(arriving.bytes(), Admission.SMALL_BYTES));
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext removed) {
        abandon();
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
        turnRequested = true;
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
        noteBacklog();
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
        int answers = writtenSinceFlush;
        writtenSinceFlush = 0;
        flushesPending++;
        context().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(flushed -> {
            flushesPending--;
            progressed();
            for (int i = 0; i < answers && !written.isEmpty(); i++)
                written.remove().release();
        });
    }

    /** Whether to leave further requests in the socket, which slows the client down rather than shed its load. */
    private boolean isBackedUp() {
        // Reading resumes only when there is room for several requests, as each change costs a system call.
        boolean isReading = context().channel().config().isAutoRead();
        return pass.isResting()
                || waiting.size() >= WIDEST_WINDOW
                || unansweredBytes > READ_AHEAD_BYTES
                || (!waiting.isEmpty() && !context().channel().isWritable())
                || waiting.size() >= readAhead() / (isReading ? 1 : 2);
    }

    private int readAhead() {
        return service.admission().readAhead(pass.startsLeft());
    }

    private void noteBacklog() {
        if (isBacklogged == !waiting.isEmpty()) return;
        isBacklogged = !isBacklogged;
        service.admission().countBacklogged(isBacklogged ? 1 : -1);
    }

    private boolean writeAnswers() {
        boolean wrote = false;
        while (!started.isEmpty() && context().channel().isWritable()) {
            Answer answer = started.getFirst().answer;
            if (answer == null) break;
            Progress progress = answer.write(context(), wake);
            wrote = true;
            if (progress == Progress.WAITING) break;
            if (progress != Progress.MORE) retire(started.removeFirst());
            if (progress == Progress.FINAL) hangUp();
        }
        return wrote;
    }

    private void retire(Call call) {
        unansweredBytes -= call.requestBytes;
        written.add(call.hold);
        writtenSinceFlush++;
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
        return context().channel().isWritable() && (!next.isOnKey() || pass.tryStart());
    }

    private void refuseWaiting(int count) {
        Iterator<Call> calls = waiting.iterator();
        for (int left = count; left > 0 && calls.hasNext(); left--) {
            Call call = calls.next();
            if (call.work.isOnKey()) call.refuseUnstarted(shed(call.refusal));
        }
    }

    private Answer shed(Function<RequestException, Answer> refusal) {
        service.meter().requestShed();
        return refusal.apply(Errors.overload());
    }

    private void rest() {
        if (pass.isResting() || ended) return;
        Runnable resume = () -> {
            pass.endRest();
            requestTurn();
        };
        context().executor().schedule(resume, pass.beginRest(), TimeUnit.MILLISECONDS);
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

    private void progressed() {
        bytesSinceProgress = 0;
        stalledSweeps = 0;
    }

    /** Tells at how many calls in a row the node has been waiting in vain for the client to send, read or hang up. */
    final int sweep() {
        boolean owesInput = midRequest && context().channel().config().isAutoRead();
        stalledSweeps = ended || owesInput || flushesPending > 0 ? stalledSweeps + 1 : 0;
        return stalledSweeps;
    }

    /** The memory charged to this connection. */
    final long heldBytes() {
        return arriving.bytes()
                + Stream.concat(
                                written.stream(),
                                Stream.concat(waiting.stream(), started.stream())
                                        .map(call -> call.hold))
                        .mapToLong(Admission.Hold::bytes)
                        .sum();
    }

    /** Closes the connection, and frees at once what it held. */
    final void cutOff() {
        abandon();
        context().close();
    }

    private void abandon() {
        end();
        while (!written.isEmpty()) written.remove().release();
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
        noteBacklog();
    }

    private final class InLine implements Turnstile.Waiter {
        @Override
        public int waiting() {
            return waiting.size();
        }

        @Override
        public void reachedFront(int refusals) {
            if (ended) return;
            refuseWaiting(refusals);
            takeTurn();
        }
    }

    /** A request from its arrival until its answer is written. */
    private final class Call {
        final Function<RequestException, Answer> refusal;
        final Admission.Hold hold = service.admission().newHold();
        Work work;
        long requestBytes;
        long ticket;

        @Nullable
        Answer answer;

        Call(Work work, long requestBytes, Function<RequestException, Answer> refusal) {
            this.requestBytes = requestBytes;
            this.work = work;
            this.refusal = refusal;
            unansweredBytes += requestBytes;
        }

        /** Lets go of the request, and keeps only its place in the order of answers. */
        void refuseUnstarted(Answer refused) {
            work = Work.answering(Need.NOTHING, refused);
            unansweredBytes -= requestBytes - CALL_BYTES;
            requestBytes = CALL_BYTES;
            hold.resize(CALL_BYTES);
        }

        void start() {
            if (work.isOnKey() && !service.admission().tryStart()) {
                refuseUnstarted(shed(refusal));
                rest();
            }
            if (work.isOnKey()) ticket = turnstile.enter();
            try {
                work.task().get().whenComplete(this::finish);
            } catch (RuntimeException e) {
                finish(null, e);
            }
        }

        private Answer refuse(RequestException cause) {
            if (cause.isOverload()) {
                service.meter().requestShed();
                rest();
            } else if (cause.category() == RequestException.Category.UNAVAILABLE)
                service.meter().requestFailed();
            return refusal.apply(cause);
        }

        private void finish(@Nullable Answer result, @Nullable Throwable failure) {
            if (work.isOnKey()) {
                service.admission().finish();
                turnstile.leave(ticket);
            }
            Answer given = result != null ? result : refuse(RequestException.of(requireNonNull(failure)));
            long fitting = Math.min(WINDOW_BYTES / (given.bytes() + 1), WIDEST_WINDOW);
            window = (int) Math.max(FIRST_WINDOW, Math.min(window + 1, fitting));
            // A reply counts half, as the budget allows for the copies that a request leads to.
            long charge = requestBytes + given.bytes() / 2;
            // The reply to a write is never dropped, as "overload" tells the client that nothing was done.
            if (work.effect() != Effect.READS_KEY) hold.resize(charge);
            else if (!hold.tryResize(charge)) {
                given.discard();
                given = refuse(Errors.overload());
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
