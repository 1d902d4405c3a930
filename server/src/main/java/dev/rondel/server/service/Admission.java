package dev.rondel.server.service;

/**
 * Keeps the count of requests in progress, and the memory that they and their replies hold, within the limits. Memory
 * comes from three pools, so that neither large requests nor half-sent ones can crowd out the usual kind.
 */
public final class Admission {
    /** The largest charge that counts as small. */
    public static final int SMALL_BYTES = 64 * 1024;

    /** Of all connections together. A longer queue is better left in the sockets, where no collector has to copy it. */
    private static final int READ_AHEAD = 2048;

    private static final int LEAST_READ_AHEAD = 2;
    private static final int LEAST_READ_BYTES = 512;
    private static final int LEAST_UNASKED_BYTES = 2 * 1024;

    /** Tiny requests take about thirty times their wire size, so one read then fills a sixteenth of the room. */
    private static final int READS_PER_ROOM = 512;

    private static final class Pool {
        final long capacity;
        long used;

        Pool(long capacity) {
            this.capacity = capacity;
        }
    }

    private final Limits limits;
    private final Pool small;
    private final Pool large;
    private final Pool arriving;
    private int running;
    private int backlogged;
    private boolean refusedMemory;
    private boolean draining;

    Admission(Limits limits) {
        this.limits = limits;
        small = new Pool(limits.budgetBytes());
        large = new Pool(limits.budgetBytes());
        arriving = new Pool(limits.budgetBytes() / 2);
    }

    /** If this returns true, {@link #finish} must follow. */
    public boolean tryStart() {
        if (running >= limits.maxConcurrentRequests()) return false;
        running++;
        return true;
    }

    public void finish() {
        running--;
    }

    /** From now on the node takes no new requests, as it is about to stop. */
    public void drain() {
        draining = true;
    }

    public boolean isDraining() {
        return draining;
    }

    /** What is left of the half of the small pool that requests may take. The other half is for their replies. */
    private long room() {
        return small.capacity / 2 - small.used;
    }

    /** Whether even refusals, which wait for their turn to be sent, take too much memory. */
    public boolean isOverdrawn() {
        return small.used > small.capacity * 3 / 2;
    }

    /** Whether memory is short now, or was refused since the last call. */
    public boolean takeShortage() {
        boolean wasShort = refusedMemory || room() < 0;
        refusedMemory = false;
        return wasShort;
    }

    /** Whether every pool has most of its room. */
    public boolean isRoomy() {
        return heldBytes() <= limits.budgetBytes() / 4;
    }

    /** Counts the connections that have requests waiting to start. */
    public void countBacklogged(int change) {
        backlogged += change;
    }

    /** How many requests one connection may have waiting before it is read no further, if it may start so many. */
    public int readAhead(int startsLeft) {
        if (room() < 0) return LEAST_READ_AHEAD;
        return Math.max(Math.max(LEAST_READ_AHEAD, startsLeft), READ_AHEAD / (backlogged + 1));
    }

    /** How much to take from a socket at once. All of it is decoded, whatever room is left by then. */
    public int readBytes(long wanted) {
        return Math.clamp(Math.min(room() / READS_PER_ROOM, wanted), LEAST_READ_BYTES, SMALL_BYTES);
    }

    /** How large a stored value a read may load without asking for memory first. */
    int unaskedBytes() {
        return Math.clamp(limits.budgetBytes() / 4 / (running + 1), LEAST_UNASKED_BYTES, SMALL_BYTES);
    }

    int running() {
        return running;
    }

    long heldBytes() {
        return small.used + large.used + arriving.used;
    }

    public Hold newHold() {
        return new Hold(small);
    }

    /** For a request that is not yet whole. */
    public Hold newArrivalHold() {
        return new Hold(arriving);
    }

    /** The memory charged to one request. */
    public final class Hold {
        private final Pool whileSmall;
        private long bytes;

        private Hold(Pool whileSmall) {
            this.whileSmall = whileSmall;
        }

        /** Changes the charge if its pool allows. Any size fits in a pool that others have left three quarters free. */
        public boolean tryResize(long wanted) {
            Pool pool = poolFor(wanted);
            long others = pool.used - (pool == poolFor(bytes) ? bytes : 0);
            boolean fits = wanted <= bytes || others + wanted <= pool.capacity || others <= pool.capacity / 4;
            if (fits) resize(wanted);
            else refusedMemory = true;
            return fits;
        }

        /** Changes the charge whatever the budget, for memory that cannot be refused. */
        public void resize(long wanted) {
            poolFor(bytes).used -= bytes;
            poolFor(wanted).used += wanted;
            bytes = wanted;
        }

        public void release() {
            resize(0);
        }

        public long bytes() {
            return bytes;
        }

        private Pool poolFor(long size) {
            return size <= SMALL_BYTES ? whileSmall : large;
        }
    }
}
