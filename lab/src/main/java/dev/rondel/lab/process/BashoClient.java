package dev.rondel.lab.process;

import com.basho.riak.client.api.RiakClient;
import com.basho.riak.client.core.RiakCluster;
import com.basho.riak.client.core.RiakNode;
import java.util.List;

/** Connects Basho's Java client, which keeps all of its defaults. */
public final class BashoClient {
    private BashoClient() {}

    public static RiakClient connect(Cluster cluster) {
        List<RiakNode> nodes = cluster.nodes().stream()
                .map(node -> new RiakNode.Builder()
                        .withRemoteAddress(node.pb().getAddress().getHostAddress())
                        .withRemotePort(node.pb().getPort())
                        .build())
                .toList();
        RiakCluster riak = new RiakCluster.Builder(nodes).build();
        riak.start();
        return new RiakClient(riak);
    }
}
