package dev.rondel.vnode.protocol;

import dev.rondel.ring.NodeId;
import java.util.Arrays;
import java.util.List;

/** Where each node stands in one {@link Write}. They are so few that searching them beats hashing. */
final class Roll {
    private static final int USUAL_NODES = 3;

    enum State {
        UNASKED,
        ASKED,
        LATE,
        STORED,
        FAILED
    }

    private NodeId[] nodes = new NodeId[USUAL_NODES];
    private State[] states = new State[USUAL_NODES];
    private int size;

    State get(NodeId node) {
        int at = indexOf(node);
        return at < size ? states[at] : State.UNASKED;
    }

    boolean has(NodeId node) {
        return get(node) != State.UNASKED;
    }

    /** Gives the state that the node had. */
    State put(NodeId node, State state) {
        int at = indexOf(node);
        if (at == nodes.length) {
            nodes = Arrays.copyOf(nodes, 2 * size);
            states = Arrays.copyOf(states, 2 * size);
        }
        State before = at < size ? states[at] : State.UNASKED;
        nodes[at] = node;
        states[at] = state;
        size = Math.max(size, at + 1);
        return before;
    }

    boolean awaitsAny() {
        for (int at = 0; at < size; at++) if (states[at] == State.ASKED || states[at] == State.LATE) return true;
        return false;
    }

    int countStored(List<NodeId> among) {
        int count = 0;
        for (int at = 0; at < size; at++) if (states[at] == State.STORED && among.contains(nodes[at])) count++;
        return count;
    }

    /** The size, if the node is not here. */
    private int indexOf(NodeId node) {
        int at = 0;
        while (at < size && !nodes[at].equals(node)) at++;
        return at;
    }
}
