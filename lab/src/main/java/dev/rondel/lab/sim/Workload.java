package dev.rondel.lab.sim;

import dev.rondel.vnode.Key;
import java.util.List;

/** Requests of one kind, and checks of their answers. To add one, list it in {@link Feature}. */
interface Workload {
    /** The keys, or shards, whose replicas must come to agree. */
    default List<Key> storedKeys() {
        return List.of();
    }

    /** Starts one request, or a chain of them, without letting time pass. */
    void step();

    /** Starts to delete all that it has stored, if it is of a kind that can be checked after that. */
    default void empty() {}

    /** Starts a request that must fail for as long as this node is cut off from all others, if it has such. */
    default void tryAlone(SimNode node) {}

    /** Makes its last requests, on the healed cluster. */
    default void finish() {}

    /** Checks the cluster, once it is at rest. */
    void checkFinal();
}
