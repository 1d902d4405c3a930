package dev.rondel.lab.measure;

import dev.rondel.crdt.Kind;
import dev.rondel.lab.sim.Ops;
import dev.rondel.lab.sim.Pending;
import dev.rondel.lab.sim.SimClient;
import dev.rondel.lab.sim.SimCluster;
import dev.rondel.ring.sim.SimNetwork;
import dev.rondel.txn.protocol.TransactionLayer;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Counts the messages between simulated nodes. Link heartbeats and Akka's gossip are outside the simulator. */
final class Traffic {
    /** In this order, so that a get finds what a put wrote. */
    enum Request {
        PUT("plain", (client, key) -> client.put(key, "value")),
        GET("plain", SimClient::get),
        INCREMENT("counters", (client, key) -> client.update(key, Kind.COUNTER, Ops.increment(1)));

        private final String type;

        @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
        private final BiFunction<SimClient, Key, Pending<?>> send;

        Request(String type, BiFunction<SimClient, Key, Pending<?>> send) {
            this.type = type;
            this.send = send;
        }
    }

    /** What one node sends in a second. */
    record Rate(double messages, double bytes) {}

    /** Enough to drown the variation in background traffic. */
    private static final int REQUESTS = 10_000;

    private final SimCluster sim;
    private final SimNetwork network;

    Traffic(int nodes, String... settings) {
        sim = new SimCluster(1, settings)
                .onBoot(node -> new TransactionLayer(node.data().site()))
                .form(nodes);
        network = sim.network();
        sim.createType("plain");
        sim.createType("counters", "datatype", "counter");
        sim.awaitHandoff();
        sim.runFor(2_000);
    }

    static void measure(int... sizes) {
        Gauges.print(
                "Messages for a request, at one of its key's primaries / at another node; and what an idle node sends");
        for (int nodes : sizes) {
            Traffic traffic = new Traffic(nodes, "ring_size=256");
            StringBuilder line = new StringBuilder("%3d nodes:".formatted(nodes));
            for (Request request : Request.values()) {
                line.append(String.format(
                        Locale.ROOT,
                        "  %s %.2f / %.2f",
                        request.name().toLowerCase(Locale.ROOT),
                        traffic.messagesFor(request, true, REQUESTS),
                        traffic.messagesFor(request, false, REQUESTS)));
            }
            Rate idle = traffic.idle(30);
            Gauges.print(line
                    + String.format(Locale.ROOT, "  idle %.1f messages/s, %,.0f bytes/s", idle.messages, idle.bytes));
        }
    }

    /** The mean over a burst of requests in one second, less what an idle second carries. */
    double messagesFor(Request request, boolean atPrimary, int count) {
        double background = idle(1).messages * sim.nodes().size();
        // A node's first write brings its next greeting forward, which would put two into one second.
        burst(request, atPrimary, 0, count);
        long before = network.messagesSent();
        burst(request, atPrimary, count, 2 * count);
        return (network.messagesSent() - before - background) / count;
    }

    private void burst(Request request, boolean atPrimary, int firstKey, int endKey) {
        List<Pending<?>> answers = IntStream.range(firstKey, endKey)
                .mapToObj(i -> SimCluster.key(request.type, atPrimary + "-" + i))
                .<Pending<?>>map(key -> {
                    var nodes = sim.preferenceList(key);
                    return request.send.apply(
                            nodes.get(atPrimary ? 0 : nodes.size() - 1).client(), key);
                })
                .toList();
        sim.runFor(1_000);
        Gauges.require(
                answers.stream().allMatch(answer -> answer.isAnswered() && answer.succeeds()),
                "every request to succeed");
    }

    Rate idle(int seconds) {
        long messages = network.messagesSent();
        long bytes = network.bytesSent();
        sim.runFor(seconds * 1_000L);
        double nodeSeconds = (double) seconds * sim.nodes().size();
        return new Rate((network.messagesSent() - messages) / nodeSeconds, (network.bytesSent() - bytes) / nodeSeconds);
    }
}
