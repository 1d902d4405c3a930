package dev.rondel.ring;

import java.util.concurrent.Executor;
import java.util.random.RandomGenerator;

/** The one thread that runs a node's state machines, and their only source of time and chance. */
public interface Loop extends Executor {
    /** Milliseconds from an arbitrary start. It never goes back. */
    long nowMillis();

    /** Microseconds since 1970 by this node's clock, which may be wrong and may jump. */
    long wallMicros();

    RandomGenerator random();

    /** Runs the task once this turn's reads and tasks are done, so that one write can carry all their output. */
    default void afterTurn(Runnable task) {
        execute(task);
    }

    /** Runs the task again and again for as long as the node lives. */
    void every(long periodMillis, Runnable task);
}
