package dev.rondel.lab.fuzz;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.lab.formats.Client;
import dev.rondel.lab.formats.Door;
import dev.rondel.lab.formats.NodeImage;
import dev.rondel.lab.formats.Sample;
import dev.rondel.lab.formats.VirtualCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * Two nodes that hold the {@link Sample}, made once for all targets. With two, what a client sends also crosses a link.
 *
 * @param requests all that the sample sent over HTTP, to write itself and to check itself
 */
record Filled(List<NodeImage> images, Properties held, List<Bytes> requests) {
    private static final long FILLED_AT_MILLIS = 1_800_000_000_000L;
    private static final long RESUMED_AT_MILLIS = FILLED_AT_MILLIS + 60_000;

    static final Filled CLUSTER = fill();

    private static Filled fill() {
        List<NodeImage> images =
                Stream.of("a@sim", "b@sim").map(NodeImage::empty).toList();
        VirtualCluster cluster = new VirtualCluster(images, FILLED_AT_MILLIS);
        List<Bytes> requests = new ArrayList<>();
        Client client = new Client((protocol, sent) -> {
            if (protocol == Door.Protocol.HTTP) requests.add(sent);
            return cluster.door(0).exchange(protocol, sent);
        });
        new Client(cluster.door(1)).admin("cluster", "join", "a@sim");
        client.admin("cluster", "plan");
        client.admin("cluster", "commit");
        cluster.awaitSettled();
        Sample sample = new Sample(client, new Properties());
        sample.write();
        sample.change();
        cluster.runFor(100);
        List<NodeImage> copies = images.stream().map(NodeImage::copy).toList();
        sample.checkOutcomes();
        sample.check();
        return new Filled(copies, sample.held(), requests);
    }

    /** The same nodes, started afresh. */
    VirtualCluster resume() {
        return new VirtualCluster(images.stream().map(NodeImage::copy).toList(), RESUMED_AT_MILLIS);
    }
}
