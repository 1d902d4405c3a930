package dev.rondel.client;

import dev.rondel.pb.RingResp;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The nodes, and the order in which to try them for each partition. Immutable.
 *
 * @param nodes the members, then the contact points, which are the last resort if no member's address works from here
 */
record Topology(long version, List<Node> nodes, int members, List<List<Node>> partitions) {
    static Topology unknown(List<Node> contactPoints) {
        return new Topology(-1, contactPoints, contactPoints.size(), List.of());
    }

    static Topology of(RingResp ring, List<Node> contactPoints, Function<InetSocketAddress, Node> nodeAt) {
        Map<Integer, Node> members = new LinkedHashMap<>();
        for (int i = 0; i < ring.getMembersCount(); i++) {
            RingResp.Member member = ring.getMembers(i);
            if (member.hasHost())
                members.put(i, nodeAt.apply(InetSocketAddress.createUnresolved(member.getHost(), member.getPort())));
        }
        List<Node> nodes = joined(members.values().stream(), contactPoints);
        List<List<Node>> partitions = ring.getPartitionsList().stream()
                .map(partition -> joined(
                        partition.getMembersList().stream()
                                .filter(members::containsKey)
                                .map(members::get),
                        nodes))
                .toList();
        return new Topology(
                ring.getVersion(),
                nodes,
                Math.max(1, Set.copyOf(members.values()).size()),
                partitions);
    }

    /** Every node once. For a key its replicas lead; otherwise the members lead by turns. */
    List<Node> plan(@Nullable Key key, int turn) {
        if (key != null && !partitions.isEmpty())
            return partitions.get((int) Long.rotateLeft(key.hash(), bits()) & (partitions.size() - 1));
        // Without a ring a key still keeps to one node, so that requests for it stay in order.
        int first = Math.floorMod(key == null ? turn : key.hashCode(), members);
        List<Node> plan = new ArrayList<>(nodes);
        Collections.rotate(plan.subList(0, members), -first);
        return plan;
    }

    private int bits() {
        return Integer.numberOfTrailingZeros(partitions.size());
    }

    private static List<Node> joined(Stream<Node> first, List<Node> rest) {
        return Stream.concat(first, rest.stream()).distinct().toList();
    }
}
