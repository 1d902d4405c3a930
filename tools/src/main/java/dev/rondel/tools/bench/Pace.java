package dev.rondel.tools.bench;

/**
 * When operations start.
 *
 * @param inFlight the most that are under way at once
 * @param intervalNanos between arrivals; 0 for a closed loop, in which an operation starts when another ends
 */
public record Pace(int inFlight, long intervalNanos) {
    public static Pace closed(int inFlight) {
        return new Pace(inFlight, 0);
    }

    /**
     * Operations arrive evenly, whatever the store does. Each is timed from its arrival, so one that waits for room
     * among those in flight has the wait in its latency.
     */
    public static Pace open(double perSecond, int inFlight) {
        return new Pace(inFlight, Math.max(1, Math.round(1e9 / perSecond)));
    }

    public boolean isOpen() {
        return intervalNanos > 0;
    }

    /** The rate of arrivals, or 0 for a closed loop. */
    public double perSecond() {
        return isOpen() ? 1e9 / intervalNanos : 0;
    }
}
