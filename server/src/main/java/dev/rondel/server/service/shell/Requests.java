package dev.rondel.server.service.shell;

import static java.util.Objects.requireNonNull;

import dev.rondel.server.security.Need;
import dev.rondel.server.service.Admission;
import dev.rondel.server.service.Errors;
import dev.rondel.server.service.RequestException;
import dev.rondel.server.service.Service;
import dev.rondel.server.service.Turnstile;
import dev.rondel.server.service.shell.Work.Effect;
import io.netty.channel.Channel;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One connection's requests. They start in order as the node admits them, run side by side, and are answered in order. */
final class Requests implements Turnstile.Waiter {
    private static final int FIRST_WINDOW = 4;
    private static final int WIDEST_WINDOW = 256;
    private static final int READ_AHEAD_BYTES = 4 << 20;

    /** About the most that the replies to one window should take. */
    private static final int WINDOW_BYTES = 1 << 20;

    /** About what the smallest request takes while it waits. */
    private static final int CALL_BYTES = 512;

    private final Service service;
    private final Channel channel;
    private final Runnable requestTurn;
    private final Runnable takeTurn;
    private final Turnstile.Pass pass;
    private final Deque<Call> waiting = new ArrayDeque<>();
    private final Deque<Call> started = new ArrayDeque<>();

    /** How many requests may be started and unanswered. It narrows when replies turn out to be large. */
    private int window = FIRST_WINDOW;

    private long unansweredBytes;
    private long usualRequestBytes = CALL_BYTES;
    private boolean isBacklogged;
    private boolean ended;

    /** A turn of the connection, soon or at once, writes the answers that are ready and calls {@link #start}. */
    Requests(Service service, Channel channel, Runnable requestTurn, Runnable takeTurn) {
        this.service = service;
        this.channel = channel;
        this.requestTurn = requestTurn;
        this.takeTurn = takeTurn;
        pass = service.turnstile().passFor(this);
    }

    /** Queues the request or, if memory is short, its refusal. Returns false if there is no room even for that. */
    boolean tryAdd(Work work, long bytes, Function<RequestException, Answer> refusal) {
        Call call = new Call(work, CALL_BYTES + bytes, refusal);
        if (!call.hold.tryResize(call.requestBytes)) {
            if (service.admission().isOverdrawn() && !waiting.isEmpty()) {
                service.meter().requestShed();
                return false;
            }
            if (work.isOnKey() || bytes > Admission.SMALL_BYTES) {
                add(call);
                call.refuseUnstarted(shed(refusal));
                rest();
                return true;
            }
            call.hold.resize(call.requestBytes);
        }
        add(call);
        return true;
    }

    void addRefused(Answer refused) {
        Call call = new Call(Work.answering(Need.NOTHING, refused), CALL_BYTES, _ -> refused);
        call.hold.resize(CALL_BYTES);
        add(call);
    }

    private void add(Call call) {
        waiting.add(call);
        unansweredBytes += call.requestBytes;
        usualRequestBytes += (Math.min(call.requestBytes - CALL_BYTES, Admission.SMALL_BYTES) - usualRequestBytes) / 8;
        noteBacklog();
    }

    boolean isEmpty() {
        return waiting.isEmpty() && started.isEmpty();
    }

    /** Whether to leave further requests in the socket, which slows the client down rather than shed its load. */
    boolean isBackedUp() {
        // Reading resumes only when there is room for several requests, as each change costs a system call.
        boolean isReading = channel.config().isAutoRead();
        return pass.isResting()
                || waiting.size() >= WIDEST_WINDOW
                || unansweredBytes > READ_AHEAD_BYTES
                || (!waiting.isEmpty() && !channel.isWritable())
                || waiting.size() >= readAhead() / (isReading ? 1 : 2);
    }

    /** How much to take from the socket at once. */
    int readBytes() {
        return service.admission().readBytes(readAhead() * usualRequestBytes);
    }

    private int readAhead() {
        return service.admission().readAhead(pass.startsLeft());
    }

    private void noteBacklog() {
        if (isBacklogged == !waiting.isEmpty()) return;
        isBacklogged = !isBacklogged;
        service.admission().countBacklogged(isBacklogged ? 1 : -1);
    }

    /** Starts all that may start, and says whether any did. */
    boolean start() {
        boolean any = false;
        while (!waiting.isEmpty() && started.size() < window && mayStart(waiting.getFirst().work)) {
            Call call = waiting.removeFirst();
            started.add(call);
            call.start();
            any = true;
        }
        noteBacklog();
        return any;
    }

    private boolean mayStart(Work next) {
        for (Call earlier : started) {
            if (earlier.answer == null && next.mustFollow(earlier.work)) return false;
        }
        return channel.isWritable() && (!next.isOnKey() || pass.tryStart());
    }

    /** The answer to the oldest request, if that has one. */
    @Nullable
    Answer nextAnswer() {
        return started.isEmpty() ? null : started.getFirst().answer;
    }

    /** Forgets the oldest request, whose answer is written, and hands over its charge. */
    Admission.Hold retireNext() {
        Call call = started.removeFirst();
        unansweredBytes -= call.requestBytes;
        return call.hold;
    }

    @Override
    public int waiting() {
        return waiting.size();
    }

    @Override
    public void reachedFront(int refusals) {
        if (ended) return;
        Iterator<Call> calls = waiting.iterator();
        for (int left = refusals; left > 0 && calls.hasNext(); left--) {
            Call call = calls.next();
            if (call.work.isOnKey()) call.refuseUnstarted(shed(call.refusal));
        }
        takeTurn.run();
    }

    private Answer shed(Function<RequestException, Answer> refusal) {
        service.meter().requestShed();
        return refusal.apply(Errors.overload());
    }

    private void rest() {
        if (pass.isResting() || ended) return;
        Runnable resume = () -> {
            pass.endRest();
            requestTurn.run();
        };
        var _ = channel.eventLoop().schedule(resume, pass.beginRest(), TimeUnit.MILLISECONDS);
    }

    long heldBytes() {
        return Stream.concat(waiting.stream(), started.stream())
                .mapToLong(call -> call.hold.bytes())
                .sum();
    }

    /** Drops them all. One that is running frees its memory when it finishes. */
    void end() {
        ended = true;
        for (Call call : waiting) call.hold.release();
        for (Call call : started) call.discardIfAnswered();
        waiting.clear();
        started.clear();
        noteBacklog();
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
            if (work.isOnKey()) ticket = service.turnstile().enter();
            try {
                var _ = work.task().get().whenComplete(this::finish);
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
                service.turnstile().leave(ticket);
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
            else requestTurn.run();
        }

        void discardIfAnswered() {
            if (answer == null) return;
            answer.discard();
            hold.release();
        }
    }
}
