package dev.rondel.lab.process;

import java.io.IOException;

/** The states that a cluster goes through, in this order, under a client that stays connected. */
enum Stage {
    ALL_UP,
    ONE_KILLED,
    RESTARTED;

    /** A restarted node is used as soon as it serves, whatever it has yet to be handed. */
    void enter(Cluster cluster) throws IOException {
        if (this == ONE_KILLED) cluster.node(2).kill();
        if (this == RESTARTED) cluster.node(2).start();
    }
}
