package dev.rondel.server.service;

import dev.rondel.ring.Loop;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Lets requests start only as fast as the node finishes them. Starting all that arrive would serve no more of them, and
 * would make each so slow that reads are hedged and writes hinted, which adds work just when there is too much.
 *
 * <p>Connections that must wait stand in line, and each in turn starts a few requests. A refusal costs CPU too, so an
 * overloaded node refuses fewer requests than it serves and leaves the rest in their sockets.
 */
public final class Turnstile {
    /** Enough to share each fsync and system call among many. */
    private static final int MAX_FRESH = 1024;

    /** A request that takes longer than this waits for something other than the loop, and gives up its place. */
    private static final long PERIOD_MILLIS = 100;

    /** How many requests a connection may start each time it reaches the front of the line. */
    public static final int STARTS_PER_TURN = 32;

    public static final int STARTS_PER_REFUSAL = 4;

    /** A few clients that pipeline deeply delay only themselves, and are better slowed down than refused. */
    private static final int TOLERABLE_LINE = 32;

    private static final long BURST_MILLIS = 1000;
    private static final long TOLERABLE_WAIT_MILLIS = 50;

    /** Long, because refusing a request that came alone costs nearly as much as serving it. */
    private static final long LONGEST_WAIT_MILLIS = 10_000;

    /** What a connection is to do at the front of the line. */
    public enum Verdict {
        SERVE,
        /** Refuse one request for every {@link #STARTS_PER_REFUSAL} that it has lately started, and serve. */
        THIN_OUT,
        REFUSE_ALL
    }

    public interface Waiter {
        void reachedFront(Verdict verdict);
    }

    private record Place(Waiter waiter, long sinceMillis) {}

    private final Loop loop;
    private final Deque<Place> line = new ArrayDeque<>();
    private long lineSinceMillis;
    private long period;
    private int fresh;
    private boolean isCallDue;

    Turnstile(Loop loop) {
        this.loop = loop;
        loop.every(PERIOD_MILLIS, () -> {
            period++;
            fresh = 0;
            callSoon();
        });
    }

    /** Whether a request may start without standing in line. */
    public boolean isOpen() {
        return fresh < MAX_FRESH && line.isEmpty();
    }

    public void join(Waiter waiter) {
        long now = loop.nowMillis();
        if (line.isEmpty() && !isCallDue) lineSinceMillis = now;
        line.add(new Place(waiter, now));
        callSoon();
    }

    /** Counts a request that starts, and gives the ticket with which it leaves. */
    public long enter() {
        fresh++;
        return period;
    }

    public void leave(long ticket) {
        if (ticket == period) fresh--;
        callSoon();
    }

    /** Not before the loop has sent its answers and polled its sockets, so that work under way goes first. */
    private void callSoon() {
        if (isCallDue || line.isEmpty() || fresh >= MAX_FRESH) return;
        isCallDue = true;
        loop.afterTurn(() -> loop.execute(this::callWaiters));
    }

    private void callWaiters() {
        long now = loop.nowMillis();
        boolean isCrowded = line.size() > TOLERABLE_LINE && now - lineSinceMillis >= BURST_MILLIS;
        try {
            for (int left = Math.min(line.size(), MAX_FRESH); left > 0 && fresh < MAX_FRESH; left--) {
                Place place = line.remove();
                place.waiter.reachedFront(verdict(now - place.sinceMillis, isCrowded));
            }
        } finally {
            isCallDue = false;
            callSoon();
        }
    }

    private static Verdict verdict(long waitedMillis, boolean isCrowded) {
        if (waitedMillis >= LONGEST_WAIT_MILLIS) return Verdict.REFUSE_ALL;
        return isCrowded && waitedMillis >= TOLERABLE_WAIT_MILLIS ? Verdict.THIN_OUT : Verdict.SERVE;
    }
}
