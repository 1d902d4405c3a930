package dev.rondel.vnode.query;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketId;
import dev.rondel.config.Endpoint;
import dev.rondel.ring.NodeId;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.Reply;
import dev.rondel.vnode.call.Gather;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Works out a coverage plan: disjoint slices that together hold a whole bucket, or the slice that they replace. */
public final class Coverage {
    public static final int MAX_SLICES = 16_384;

    private static final long ADDRESS_TIMEOUT_MILLIS = 2000;

    /** A slice, with the Protocol Buffers address of its node. */
    public record Stop(Slice slice, Endpoint address) {}

    /**
     * What a client asks for.
     *
     * @param replaced the slice to find substitutes for, on other nodes than its own
     * @param unavailable slices on further nodes to avoid
     */
    public record Order(
            BucketId bucket, long minSlices, @Nullable Slice replaced, List<Slice> unavailable) {}

    private final Queries queries;
    private final Order order;
    private final Reply<List<Stop>> reply;
    private final Set<NodeId> avoided = new HashSet<>();

    Coverage(Queries queries, Order order, Reply<List<Stop>> reply) {
        this.queries = queries;
        this.order = order;
        this.reply = reply;
        order.unavailable.forEach(slice -> avoided.add(slice.node()));
        if (order.replaced != null) avoided.add(order.replaced.node());
    }

    void plan() {
        Failure refusal = order.minSlices > MAX_SLICES
                ? Failure.of(Failure.Reason.REFUSED, "min_partitions may be at most " + MAX_SLICES)
                : queries.refusalOf(order.bucket, order.replaced);
        if (refusal != null) {
            reply.failed(refusal);
            return;
        }
        Cover cover = new Cover(queries.site(), queries.laggards(), Search.keys(order.bucket));
        Map<NodeId, BitSet> shares =
                cover.wide(order.replaced == null ? cover.allPartitions() : order.replaced.partitions(), avoided);
        if (shares == null) reply.failed(Cover.gap());
        else locate(shares);
    }

    private void locate(Map<NodeId, BitSet> shares) {
        long deadline = queries.site().loop().nowMillis() + ADDRESS_TIMEOUT_MILLIS;
        Gather.<NodeId, Endpoint>some(
                shares.keySet(),
                (node, answer) -> queries.calls().call(node, 0, new Inquiry.Address(), deadline, answer),
                (addresses, failure) -> {
                    if (failure == null) {
                        reply.ok(stops(shares, addresses));
                        return;
                    }
                    for (NodeId node : shares.keySet()) if (!addresses.containsKey(node)) avoided.add(node);
                    plan();
                });
    }

    private List<Stop> stops(Map<NodeId, BitSet> shares, Map<NodeId, Endpoint> addresses) {
        List<Stop> stops = new ArrayList<>();
        Slice replaced = order.replaced;
        int nodesLeft = shares.size();
        for (Map.Entry<NodeId, BitSet> share : shares.entrySet()) {
            NodeId node = share.getKey();
            Endpoint address = requireNonNull(addresses.get(node));
            if (replaced != null) {
                stops.add(new Stop(new Slice(node, share.getValue(), replaced.part(), replaced.parts()), address));
                continue;
            }
            int parts = (int) Math.max(1, (order.minSlices - stops.size()) / nodesLeft--);
            for (int part = 0; part < parts; part++)
                stops.add(new Stop(new Slice(node, share.getValue(), part, parts), address));
        }
        return stops;
    }
}
