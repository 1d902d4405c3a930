package dev.rondel.vnode.local;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.NodeSettings;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Loop;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.storage.Store;
import dev.rondel.vnode.Counts;
import dev.rondel.vnode.Key;
import dev.rondel.vnode.VnodeHost;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What every part of one node's data layer is handed. */
public record Site(
        Loop loop, Cluster cluster, Store store, VnodeHost host, NodeSettings settings, Counts counts, Fence fence) {
    private static final long MAX_BACKLOG_BYTES = 128 << 20;

    /** Whether so much waits for the disk that further writes should be shed. */
    public boolean isDiskLagging() {
        return store.backlogBytes() > MAX_BACKLOG_BYTES;
    }

    public NodeId self() {
        return cluster.self();
    }

    /** Changes whenever the keepers of any key may have, which includes this node joining another cluster. */
    public long ringVersion() {
        return cluster.state().clusterId() + cluster.state().ringVersion();
    }

    /** Whether every member is reachable and whole, and no data is moving between owners. */
    public boolean isSettled() {
        ClusterState state = cluster.state();
        return state.nextRing() == null
                && !state.isResizing()
                && state.awaitedTransfers().isEmpty()
                && state.members().stream()
                        .allMatch(member -> cluster.isReachable(member.node()) && !cluster.isFilling(member.node()));
    }

    /** Null if the key's bucket type is unknown or not active. */
    public @Nullable ValueId idOf(Key key) {
        Encoder stored = new Encoder();
        key.bucket().encode(stored);
        return idOf(stored.raw(key.name()).toBytes(), key.bucket());
    }

    /** The same, from {@link ValueId#key}. */
    public @Nullable ValueId idOf(Bytes key) {
        return idOf(key, BucketId.decode(new Decoder(key)));
    }

    private @Nullable ValueId idOf(Bytes key, BucketId bucket) {
        BucketProps props = cluster.state().props(bucket);
        return props == null ? null : new ValueId(key, cluster.state().ring().partitionOf(key), props);
    }

    public List<NodeId> primaries(ValueId id) {
        return cluster.state().ring().primaries(id.partition(), id.props().nVal());
    }

    /** The primaries in the ring that data is moving to; none while nothing moves. */
    public List<NodeId> nextPrimaries(ValueId id) {
        Ring next = cluster.state().nextRing();
        return next == null
                ? List.of()
                : next.primaries(id.partition(), id.props().nVal());
    }

    /** The nodes that should end up holding the value: its primaries now and next. */
    public List<NodeId> keepers(ValueId id) {
        List<NodeId> next = nextPrimaries(id);
        if (next.isEmpty()) return primaries(id);
        return Stream.concat(primaries(id).stream(), next.stream()).distinct().toList();
    }

    /** Whether the node may lack the value through no fault of the writer: it lost data, or the n_val was raised. */
    public boolean isFilling(NodeId node, ValueId id) {
        return cluster.isFilling(node) || isAddedByResize(node, id);
    }

    public boolean isAddedByResize(NodeId node, ValueId id) {
        return cluster.state().isResizing()
                && primaries(id).indexOf(node) >= cluster.state().filledNVal(BucketId.decode(new Decoder(id.key())));
    }

    /** If not, this node holds the value only until it has handed it over. */
    public boolean isKeeper(ValueId id) {
        return primaries(id).contains(self()) || nextPrimaries(id).contains(self());
    }
}
