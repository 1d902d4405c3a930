package dev.rondel.txn;

/** The snapshot that a read or scan looks at. */
public sealed interface Moment {
    Moment NOW = new Now();

    /** A time that the server picks, to include every commit of the keys that was acknowledged before the call. */
    record Now() implements Moment {}

    record At(long time) implements Moment {}

    /** The time of the {@link Dataset} with this name, which must hold the buckets that are read. */
    record Named(String dataset) implements Moment {}
}
