package dev.rondel.lab.compare;

import dev.rondel.client.RondelClient;
import dev.rondel.lab.process.Cluster;
import dev.rondel.lab.process.NodeProcess;
import dev.rondel.lab.process.Patience;
import dev.rondel.lab.ycsb.RecordStore;
import dev.rondel.lab.ycsb.RondelRecords;
import dev.rondel.tools.bench.DataTypeStore;
import dev.rondel.tools.bench.ObjectStore;
import dev.rondel.tools.bench.RiakBucket;
import dev.rondel.tools.bench.RiakPool;
import dev.rondel.tools.bench.TransactionalStore;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** {@code rondel dev} with every default: three replicas, quorum reads and writes, fsync before acknowledgement.
 * Like the peers, it is driven over one connection to each node.
 */
final class RondelContender implements Contender {
    private final Cluster cluster;
    private final RiakPool pool;
    private final RondelClient client;

    RondelContender(EventLoop loop) throws IOException {
        cluster = Cluster.dev("compare-rondel", NODES);
        var nodes = cluster.nodes().stream().map(NodeProcess::pb).toList();
        pool = RiakPool.connect(loop, nodes, NODES, Patience.LIMIT);
        client = RondelClient.connect(cluster.node(1).pbEndpoint());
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
    public ObjectStore objects() {
        return new RiakBucket(pool, "plain");
    }

    @Override
    public RecordStore records() {
        return new RondelRecords(
                client.bucket("maps", "ycsb-" + UUID.randomUUID().toString().substring(0, 8)));
    }

    @Override
    public Optional<DataTypeStore> dataTypes(String type) {
        return Optional.of(new RiakBucket(pool, type));
    }

    @Override
    public Optional<TransactionalStore> transactions() {
        return Optional.of(new RiakBucket(pool, "txn"));
    }

    @Override
    public void close() throws IOException {
        client.close();
        cluster.close();
    }
}
