package dev.rondel.server.service;

import dev.rondel.ring.Loop;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Lets requests start only as fast as the node finishes them. Starting all that arrive would serve no more of them, and
 * would make each so slow that reads are hedged and writes hinted, which adds work just when there is too much.
 *
 * <p>Connections that must wait stand in line. Each in turn may start several requests, also ones that it has yet to
 * send: a few hundred connections stay in the processor's caches, where thousands served one request at a time do not.
 * A refusal costs CPU too, so an overloaded node refuses fewer requests than it serves and leaves the rest in their
 * sockets.
 */
public final class Turnstile {
    /** Enough to share each fsync and system call among many. */
    private static final int MAX_FRESH = 1024;

    /** A request that takes longer than this waits for something other than the loop, and gives up its place. */
    private static final long PERIOD_MILLIS = 100;

    /** The line is called only while one pass of the loop starts fewer than this. */
    private static final int STARTS_PER_PASS = 256;

    /** Turns are shortened so that the whole line takes about this many starts, or two to three seconds. */
    private static final int STARTS_PER_LAP = 80_000;

    private static final int SHORTEST_TURN = 4;
    private static final int LONGEST_TURN = 128;
    private static final int STARTS_PER_REFUSAL = 16;

    /** A few clients that pipeline deeply delay only themselves, and are better slowed down than refused. */
    private static final int TOLERABLE_LINE = 32;

    private static final long BURST_MILLIS = 1000;
    private static final long TOLERABLE_WAIT_MILLIS = 50;

    /** Long, because refusing a request that came alone costs nearly as much as serving it. */
    private static final long LONGEST_WAIT_MILLIS = 10_000;

    /** For each connection that rests, so that together they are refused only a few hundred times a second. */
    private static final long REST_MILLIS_FOR_EACH = 4;

    private static final long SHORTEST_REST_MILLIS = 50;
    private static final long LONGEST_REST_MILLIS = 1000;

    /** A connection, as the line sees it. */
    public interface Waiter {
        /** How many of its requests wait to start. */
        int waiting();

        /** Refuses the first so many of those, and starts what it may of the rest. */
        void reachedFront(int refusals);
    }

    private final Loop loop;
    private final Deque<Pass> line = new ArrayDeque<>();
    private long lineSinceMillis;
    private long period;
    private int fresh;
    private int startsSinceCall;
    private int resting;
    private boolean isCallDue;

    Turnstile(Loop loop) {
        this.loop = loop;
        loop.every(PERIOD_MILLIS, () -> {
            period++;
            fresh = 0;
            callSoon();
        });
    }

    public Pass passFor(Waiter waiter) {
        return new Pass(waiter);
    }

    /** Counts a request that starts, and gives the ticket with which it leaves. */
    public long enter() {
        fresh++;
        if (!line.isEmpty()) startsSinceCall++;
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
        int turn = Math.clamp(STARTS_PER_LAP / line.size(), SHORTEST_TURN, LONGEST_TURN);
        int calls = Math.min(line.size(), Math.ceilDiv(STARTS_PER_PASS - startsSinceCall, turn));
        try {
            for (; calls > 0 && fresh < MAX_FRESH; calls--) line.remove().call(turn, now, isCrowded);
        } finally {
            startsSinceCall = 0;
            isCallDue = false;
            callSoon();
        }
    }

    /** One connection's right to start requests. */
    public final class Pass {
        private final Waiter waiter;
        private long inLineSinceMillis;
        private long lastPeriodOfTurn;
        private int startsLeft;
        private int startsSinceRefusal;
        private boolean isInLine;
        private boolean isResting;

        private Pass(Waiter waiter) {
            this.waiter = waiter;
        }

        /** Whether a request may start now. If not, the connection is called in its turn, or is resting. */
        public boolean tryStart() {
            if (isResting) return false;
            if (startsLeft() > 0 && fresh < 2 * MAX_FRESH) {
                startsLeft--;
                startsSinceRefusal = Math.min(startsSinceRefusal + 1, LONGEST_TURN);
                return true;
            }
            if (fresh < MAX_FRESH && line.isEmpty()) return true;
            if (!isInLine) join();
            return false;
        }

        /** What remains of its turn. */
        public int startsLeft() {
            return period <= lastPeriodOfTurn ? startsLeft : 0;
        }

        public boolean isResting() {
            return isResting;
        }

        /**
         * Starts a rest after a refusal, so that clients who retry at once cannot take the loop.
         *
         * @return after how many milliseconds to call {@link #endRest}
         */
        public long beginRest() {
            isResting = true;
            return Math.clamp(++resting * REST_MILLIS_FOR_EACH, SHORTEST_REST_MILLIS, LONGEST_REST_MILLIS);
        }

        public void endRest() {
            isResting = false;
            resting--;
        }

        private void join() {
            isInLine = true;
            startsLeft = 0;
            inLineSinceMillis = loop.nowMillis();
            if (line.isEmpty() && !isCallDue) lineSinceMillis = inLineSinceMillis;
            line.add(this);
            callSoon();
        }

        private void call(int turn, long now, boolean isCrowded) {
            isInLine = false;
            startsLeft = turn;
            lastPeriodOfTurn = period + 1;
            waiter.reachedFront(refusals(now - inLineSinceMillis, isCrowded));
        }

        private int refusals(long waitedMillis, boolean isCrowded) {
            if (waitedMillis >= LONGEST_WAIT_MILLIS) return waiter.waiting();
            if (!isCrowded || waitedMillis < TOLERABLE_WAIT_MILLIS) return 0;
            int refusals = Math.min(startsSinceRefusal / STARTS_PER_REFUSAL, waiter.waiting() / 2);
            startsSinceRefusal -= refusals * STARTS_PER_REFUSAL;
            return refusals;
        }
    }
}
