package dev.rondel.lab.sim;

import dev.rondel.vnode.Key;

/** Requests to one key, and checks of their answers. To add one, list it in {@link Scenario}. */
interface Workload {
    Key key();

    /** Starts one request, or a chain of them, without letting time pass. */
    void step();

    /** Checks one replica, once all have converged. */
    void checkFinal(SimNode replica);
}
