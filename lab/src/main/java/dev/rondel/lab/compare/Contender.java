package dev.rondel.lab.compare;

import dev.rondel.tools.bench.TransactionalStore;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.List;

/** A running three-node cluster of one of the stores compared. */
interface Contender extends AutoCloseable {
    int NODES = 3;

    String name();

    List<ProcessHandle> servers();

    /** An empty key space, with {@code inFlight} requests to be spread over the nodes. */
    TransactionalStore open(EventLoop loop, int inFlight, boolean forTransactions);

    @Override
    void close() throws IOException;
}
