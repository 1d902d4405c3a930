package dev.rondel.server.service;

/** Keeps the count of requests in progress, and the memory that they and their replies hold, within the limits. */
public final class Admission {
    /** This much of each request comes from a pool of its own, so that large requests cannot crowd out small ones. */
    public static final int SMALL_BYTES = 64 * 1024;

    private final Limits limits;
    private int running;
    private long smallBytes;
    private long largeBytes;
    private boolean draining;

    Admission(Limits limits) {
        this.limits = limits;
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

    int running() {
        return running;
    }

    long heldBytes() {
        return smallBytes + largeBytes;
    }

    public Hold newHold() {
        return new Hold();
    }

    /** The memory charged to one request. */
    public final class Hold {
        private long small;
        private long large;

        /** Changes the charge if the budget allows. A request that is the only large one always fits. */
        public boolean tryResize(long bytes) {
            long moreSmall = Math.min(bytes, SMALL_BYTES) - small;
            long moreLarge = Math.max(bytes - SMALL_BYTES, 0) - large;
            if (moreSmall > 0 && smallBytes + moreSmall > limits.budgetBytes()) return false;
            if (moreLarge > 0 && largeBytes > large && largeBytes + moreLarge > limits.budgetBytes()) return false;
            resize(bytes);
            return true;
        }

        /** Changes the charge whatever the budget, for memory that cannot be refused. */
        public void resize(long bytes) {
            smallBytes -= small;
            largeBytes -= large;
            small = Math.min(bytes, SMALL_BYTES);
            large = bytes - small;
            smallBytes += small;
            largeBytes += large;
        }

        public void release() {
            resize(0);
        }
    }
}
