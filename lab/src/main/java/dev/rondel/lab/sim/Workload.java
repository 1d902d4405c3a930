package dev.rondel.lab.sim;

import dev.rondel.vnode.Key;

/** Requests to one key, and checks of their answers. To add one, list it in {@link Scenario}. */
interface Workload {
    Key key();

    /** Starts one request, or a chain of them, without letting time pass. */
    void step();

    /** Starts to delete all that the key holds, if it is of a kind that can be checked after that. */
    default void empty() {}

    /** Checks one replica, once all have converged. */
    void checkFinal(SimNode replica);
}
