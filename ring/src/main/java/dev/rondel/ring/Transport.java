package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import java.util.Set;

/** Carries bytes between nodes. A message may be lost, repeated or late. Used only on the {@link Loop}. */
public interface Transport {
    /** Hears from the transport, on the loop. */
    interface Receiver {
        void received(NodeId from, Bytes message);

        /** {@link #isReachable} changed. If it is now false, messages under way may have been lost. */
        void reachabilityChanged(NodeId peer);
    }

    void start(Receiver receiver);

    /** Keeps links open to these nodes, dialling again whenever one drops. Others may still dial in. */
    void keepLinksTo(Set<NodeId> peers);

    /** Whether each peer has been reached or has failed a first try, so that "unreachable" means something. */
    boolean hasTriedAll();

    boolean isReachable(NodeId peer);

    /** False while the link's queue is past its bound. Senders of bulk must then wait or shed load. */
    boolean hasRoom(NodeId peer);

    /** Queues one message, made of the two parts. False means that it will certainly never arrive. */
    boolean send(NodeId to, Bytes header, Bytes body);
}
