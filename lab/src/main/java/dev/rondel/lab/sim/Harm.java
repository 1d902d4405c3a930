package dev.rondel.lab.sim;

/** What a fault may excuse, from when it first strikes. */
enum Harm {
    /** A request may fail. */
    DISRUPTS,
    /** A sloppy read may miss an acknowledged write. */
    HIDES,
    /** Any read without {@code at_least} may miss one, and so may a query. */
    MISLEADS,
    /** A write may be left with no hint, for anti-entropy to find. */
    FORGETS,
    /** One node, the same throughout a run, loses what it had synced. */
    DESTROYS
}
