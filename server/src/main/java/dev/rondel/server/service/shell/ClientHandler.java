package dev.rondel.server.service.shell;

import static java.util.Objects.requireNonNull;

import dev.rondel.server.security.Need;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.shell.Answer.Progress;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection, whatever its protocol: it takes in {@link Requests}, writes their answers, and ends.
 *
 * <p>All of that happens in turns, each a task on the loop. So replica traffic that came in the same poll as a request
 * is applied before the request starts, and all the answers of one pass of the loop share one flush.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close reaches this handler as an event.
public abstract class ClientHandler extends ChannelInboundHandlerAdapter {
    private static final Logger LOG = LoggerFactory.getLogger(ClientHandler.class);
    /** Less than this does not count as progress, or a trickle could keep any amount of memory. */
    private static final int PROGRESS_BYTES = 1024;

    /** What exists only once the handler is in a pipeline. */
    private record Attached(ChannelHandlerContext context, Requests requests, Outbox outbox) {}

    private final Service service;
    private final Admission.Hold arriving;
    private final Runnable turn = this::takeTurn;
    private final Runnable wake = this::requestTurn;
    private final CompletableFuture<@Nullable Void> lastAnswerSent = new CompletableFuture<>();
    private @Nullable Attached attached;
    private int bytesSinceProgress;
    private int stalledSweeps;
    private boolean turnRequested;
    private boolean midRequest;
    private boolean arrivingBeforeDrain;
    private boolean inputEnded;
    private boolean ignoringInput;
    private boolean ended;

    protected ClientHandler(Service service) {
        this.service = service;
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
        if (isTooLate(work)) {
            requests().addRefused(refusal.apply(Errors.stopping()));
        } else if (!requests().tryAdd(work, bytes, refusal)) {
            requests().addRefused(lastAnswer(Errors.overload()));
            ignoreInput();
        }
        // An interim answer comes while its request is still arriving.
        if (!midRequest) arrivingBeforeDrain = false;
        if (requests().isBackedUp()) context().channel().config().setAutoRead(false);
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
        Requests requests = new Requests(service, added.channel(), wake, turn);
        attached = new Attached(added, requests, new Outbox(added, this::progressed));
        added.channel().config().setOption(ChannelOption.TCP_NODELAY, true);
        added.channel().config().setOption(ChannelOption.SO_KEEPALIVE, true);
        added.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        // A socket otherwise takes megabytes for a client that reads nothing, and all that work is wasted.
        added.channel().config().setOption(EpollChannelOption.TCP_NOTSENT_LOWAT, (long) Answer.PIECE_BYTES);
        added.channel().config().setRecvByteBufAllocator(new ReadSizes(this::readBytes));
    }

    /** A long request cannot swell into many, so it may be read in ever larger steps. */
    private int readBytes() {
        return (int) Math.max(requests().readBytes(), Math.min(arriving.bytes(), Admission.SMALL_BYTES));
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
        return requireNonNull(attached).context;
    }

    private Requests requests() {
        return requireNonNull(attached).requests;
    }

    private Outbox outbox() {
        return requireNonNull(attached).outbox;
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
            } while (requests().start());
        } catch (RuntimeException e) {
            exceptionCaught(context(), e);
            return;
        } finally {
            turnRequested = false;
        }
        if (wrote) outbox().flushSoon();
        if (ended) return;
        boolean allAnswered = requests().isEmpty();
        if (allAnswered && !midRequest && service.admission().isDraining()) hangUp();
        else if (!inputEnded)
            context()
                    .channel()
                    .config()
                    .setAutoRead(ignoringInput || !requests().isBackedUp());
        else if (allAnswered) closeWhenWritten();
    }

    private boolean writeAnswers() {
        boolean wrote = false;
        while (context().channel().isWritable()) {
            Answer answer = requests().nextAnswer();
            if (answer == null) break;
            Progress progress = answer.write(context(), wake);
            wrote = true;
            if (progress == Progress.WAITING) break;
            if (progress != Progress.MORE) outbox().add(requests().retireNext());
            if (progress == Progress.FINAL) hangUp();
        }
        return wrote;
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
        stalledSweeps = ended || owesInput || outbox().isWaiting() ? stalledSweeps + 1 : 0;
        return stalledSweeps;
    }

    /** The memory charged to this connection. */
    final long heldBytes() {
        return arriving.bytes() + requests().heldBytes() + outbox().heldBytes();
    }

    /** Closes the connection, and frees at once what it held. */
    final void cutOff() {
        abandon();
        context().close();
    }

    private void abandon() {
        end();
        outbox().releaseAll();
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
        requests().end();
    }
}
