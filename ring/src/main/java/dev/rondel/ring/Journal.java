package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;

/** A node's durable record of metadata events. Used only on the {@link Loop}. */
public interface Journal {
    /** The events that were durable when the node started, oldest first. */
    List<Bytes> recovered();

    /** Appends an event and calls back, in order, once it is fsynced. After a failure it never calls back. */
    void append(Bytes event, Runnable whenDurable);
}
