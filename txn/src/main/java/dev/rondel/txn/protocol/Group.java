package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.txn.TxnId;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The keys, or the registers, of one partition that have the same number of replicas. They share their quorums, and
 * their rows share a prefix.
 */
record Group(int nVal, int partition) {
    static final int PREFIX_BYTES = 3;

    /** A register must be found from its id alone, so no type's n_val can place it. */
    private static final int ACCEPTORS = 3;

    static Group ofRegister(TxnId id, ClusterState state) {
        return new Group(ACCEPTORS, state.ring().partitionOf(id.toBytes()));
    }

    static Group of(Bytes address) {
        return new Group(address.at(0), address.at(1) << Byte.SIZE | address.at(2));
    }

    static List<Group> ofAll(List<Bytes> addresses) {
        Set<Group> groups = new LinkedHashSet<>();
        for (Bytes address : addresses) groups.add(of(address));
        return new ArrayList<>(groups);
    }

    /** Every group that may hold rows: none until some type is transactional. */
    static List<Group> all(ClusterState state) {
        Set<Integer> nVals = new TreeSet<>();
        Retention.transactionalTypes(state).forEach(props -> nVals.add(props.nVal()));
        if (!nVals.isEmpty()) nVals.add(ACCEPTORS);
        return nVals.stream().flatMap(nVal -> withNVal(nVal, state).stream()).toList();
    }

    static List<Group> ofRegisters(ClusterState state) {
        return withNVal(ACCEPTORS, state);
    }

    static List<Group> withNVal(int nVal, ClusterState state) {
        return IntStream.range(0, state.ring().size())
                .mapToObj(partition -> new Group(nVal, partition))
                .toList();
    }

    Encoder prefix(Encoder out) {
        return out.u8(nVal).u8(partition >>> Byte.SIZE).u8(partition & 0xff);
    }

    Bytes prefix() {
        return prefix(new Encoder(PREFIX_BYTES)).toBytes();
    }

    List<NodeId> primaries(Ring ring) {
        return ring.primaries(partition, nVal);
    }

    /** The primaries now and, while the ring moves, next. */
    List<NodeId> keepers(ClusterState state) {
        Ring next = state.nextRing();
        if (next == null) return primaries(state.ring());
        return Stream.concat(primaries(state.ring()).stream(), primaries(next).stream())
                .distinct()
                .toList();
    }

    boolean isKeptBy(NodeId node, ClusterState state) {
        return keepers(state).contains(node);
    }

    /** Whether the nodes are a majority of the primaries and, while the ring moves, of the next primaries too. */
    boolean isQuorum(ClusterState state, Predicate<NodeId> nodes) {
        Ring next = state.nextRing();
        return isMajority(state.ring(), nodes) && (next == null || isMajority(next, nodes));
    }

    boolean isMajority(Ring ring, Predicate<NodeId> nodes) {
        List<NodeId> primaries = primaries(ring);
        int count = 0;
        for (int i = 0; i < primaries.size(); i++) {
            if (nodes.test(primaries.get(i))) count++;
        }
        return count * 2 > primaries.size();
    }
}
