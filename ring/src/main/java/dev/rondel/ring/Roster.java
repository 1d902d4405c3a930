package dev.rondel.ring;

import java.util.List;

/** Who is in a cluster. Kept apart from the data, it tells a member that lost its disk from a new node. */
public record Roster(long clusterId, List<NodeId> members) {
    public static Roster of(ClusterState state) {
        return new Roster(
                state.clusterId(), state.members().stream().map(Member::node).toList());
    }
}
