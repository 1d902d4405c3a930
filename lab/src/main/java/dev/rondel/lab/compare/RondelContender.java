package dev.rondel.lab.compare;

import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import dev.rondel.tools.bench.RiakBucket;
import dev.rondel.tools.bench.RiakPool;
import dev.rondel.tools.bench.TransactionalStore;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.List;

/** {@code rondel dev} with every default: three replicas, quorum reads and writes, fsync before acknowledgement. */
final class RondelContender implements Contender {
    private final Cluster cluster;

    RondelContender() throws IOException {
        cluster = Cluster.dev("compare-rondel", NODES);
    }

    @Override
    public String name() {
        return "Rondel";
    }

    @Override
    public List<ProcessHandle> servers() {
        return cluster.nodes().stream().map(NodeProcess::process).toList();
    }

    @Override
    public TransactionalStore open(EventLoop loop, int inFlight, boolean forTransactions) {
        var nodes = cluster.nodes().stream().map(NodeProcess::pb).toList();
        return new RiakBucket(
                RiakPool.connect(loop, nodes, Math.max(inFlight, NODES), Patience.LIMIT),
                forTransactions ? "txn" : "plain");
    }

    @Override
    public void close() throws IOException {
        cluster.close();
    }
}
