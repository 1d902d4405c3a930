package dev.rondel.lab.formats;

import dev.rondel.crdt.codec.Bytes;

/** A node as clients reach it. Each call sends bytes on a new connection, and gives all that comes back. */
@FunctionalInterface
public interface Door {
    enum Protocol {
        PB,
        HTTP
    }

    Bytes exchange(Protocol protocol, Bytes sent);
}
