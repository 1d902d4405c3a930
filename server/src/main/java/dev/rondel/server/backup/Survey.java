package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.BucketType;
import dev.rondel.ring.Cluster;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.Member;
import dev.rondel.ring.NodeId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as one node sees it.
 *
 * @param copies the fewest replicas that any bucket has
 * @param owesHandoff whether this node holds hints
 * @param restoring the name of the backup whose restore is unfinished, if there is one
 */
record Survey(
        long epoch,
        long ringVersion,
        int ringSize,
        int copies,
        List<NodeId> members,
        List<NodeId> unreachable,
        List<NodeId> filling,
        boolean isMoving,
        boolean owesHandoff,
        @Nullable Bytes restoring) {
    static final String RESTORE_ENTRY = "restore";

    static Survey of(Cluster cluster, boolean owesHandoff) {
        ClusterState state = cluster.state();
        List<NodeId> members = membersOf(state);
        return new Survey(
                state.epoch(),
                state.ringVersion(),
                state.ring().size(),
                state.types().stream()
                        .filter(BucketType::isActive)
                        .mapToInt(BucketType::minNVal)
                        .reduce(state.ring().members().size(), Math::min),
                members,
                members.stream().filter(node -> !cluster.isReachable(node)).toList(),
                members.stream().filter(cluster::isFilling).toList(),
                state.nextRing() != null || state.hasStagedChanges(),
                owesHandoff,
                state.entries().get(RESTORE_ENTRY));
    }

    /** Every node that may hold data, with those that were removed by force and are not yet replaced. */
    static List<NodeId> membersOf(ClusterState state) {
        return Stream.concat(
                        state.ring().members().stream(),
                        state.members().stream().filter(Member::isVoter).map(Member::node))
                .distinct()
                .toList();
    }

    static Survey decode(Decoder in) {
        return new Survey(
                in.varint(),
                in.varint(),
                in.smallVarint(),
                in.smallVarint(),
                in.list(NodeId::decode),
                in.list(NodeId::decode),
                in.list(NodeId::decode),
                in.bool(),
                in.bool(),
                in.optionalBytes());
    }

    void encode(Encoder out) {
        out.varint(epoch).varint(ringVersion).varint(ringSize).varint(copies);
        for (List<NodeId> nodes : List.of(members, unreachable, filling)) out.list(nodes, NodeId::encode);
        out.bool(isMoving).bool(owesHandoff).optionalBytes(restoring);
    }
}
