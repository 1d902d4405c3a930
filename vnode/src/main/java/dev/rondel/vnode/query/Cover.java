package dev.rondel.vnode.query;

import static java.util.Objects.requireNonNull;

import dev.rondel.ring.ClusterState;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.vnode.Failure;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.shard.ShardKeys;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Picks, for each partition that a search needs, one replica that holds all of it. */
final class Cover {
    private final Site site;
    private final Laggards laggards;
    private final Search search;

    /** The search's bucket type must be active. */
    Cover(Site site, Laggards laggards, Search search) {
        this.site = site;
        this.laggards = laggards;
        this.search = search;
    }

    BitSet allPartitions() {
        BitSet all = new BitSet();
        all.set(0, site.cluster().state().ring().size());
        return all;
    }

    /** The shards of a hashed value are anywhere, whichever slice its key is in. */
    BitSet partitionsOf(@Nullable Slice slice) {
        boolean isHashed =
                ShardKeys.isHashed(requireNonNull(site.cluster().state().props(search.bucket())));
        return slice == null || isHashed ? allPartitions() : slice.partitions();
    }

    boolean isWholeAt(NodeId node, BitSet partitions) {
        Ring ring = site.cluster().state().ring();
        int nVal = nVal();
        return isWhole(node)
                && partitions.stream().allMatch(p -> ring.primaries(p, nVal).contains(node));
    }

    /**
     * Uses few nodes, as each reads the search's whole range however little of it is wanted.
     *
     * @return null if some partition has no replica to ask
     */
    @Nullable
    Map<NodeId, BitSet> narrow(BitSet partitions, Set<NodeId> avoided, NodeId favourite) {
        if (!partitions.isEmpty()
                && isUsable(favourite, avoided)
                && !laggards.includes(favourite)
                && isWholeAt(favourite, partitions)) return new TreeMap<>(Map.of(favourite, partitions));
        Map<Integer, List<NodeId>> choices = choices(partitions, avoided);
        if (choices == null) return null;
        Map<NodeId, BitSet> shares = new TreeMap<>();
        while (!choices.isEmpty()) {
            Map<NodeId, BitSet> offers = new TreeMap<>();
            choices.forEach((partition, nodes) -> nodes.forEach(node -> add(offers, node, partition)));
            Map.Entry<NodeId, BitSet> best = Collections.max(
                    offers.entrySet(),
                    Comparator.comparingInt(offer -> offer.getKey().equals(favourite)
                            ? Integer.MAX_VALUE
                            : offer.getValue().cardinality()));
            shares.put(best.getKey(), best.getValue());
            best.getValue().stream().forEach(choices::remove);
        }
        return shares;
    }

    /** As {@link #narrow}, but gives every node an even share, for clients that read them side by side. */
    @Nullable
    Map<NodeId, BitSet> wide(BitSet partitions, Set<NodeId> avoided) {
        Map<Integer, List<NodeId>> choices = choices(partitions, avoided);
        if (choices == null) return null;
        Map<NodeId, BitSet> shares = new TreeMap<>();
        Comparator<NodeId> byLoad = Comparator.comparingInt(
                node -> shares.getOrDefault(node, new BitSet()).cardinality());
        choices.forEach((partition, nodes) -> add(shares, Collections.min(nodes, byLoad), partition));
        return shares;
    }

    static Failure gap() {
        return Failure.of(
                Failure.Reason.UNAVAILABLE,
                "insufficient_vnodes_available: the result would be incomplete, as every replica of some partition "
                        + "is down or still being filled");
    }

    private static void add(Map<NodeId, BitSet> shares, NodeId node, int partition) {
        shares.computeIfAbsent(node, _ -> new BitSet()).set(partition);
    }

    private @Nullable Map<Integer, List<NodeId>> choices(BitSet partitions, Set<NodeId> avoided) {
        Ring ring = site.cluster().state().ring();
        Set<NodeId> usable =
                ring.members().stream().filter(node -> isUsable(node, avoided)).collect(Collectors.toSet());
        int nVal = nVal();
        Map<Integer, List<NodeId>> choices = new TreeMap<>();
        for (int partition : partitions.stream().toArray()) {
            List<NodeId> able = ring.primaries(partition, nVal).stream()
                    .filter(usable::contains)
                    .toList();
            if (able.isEmpty()) return null;
            List<NodeId> current =
                    able.stream().filter(node -> !laggards.includes(node)).toList();
            choices.put(partition, current.isEmpty() ? able : current);
        }
        return choices;
    }

    private boolean isUsable(NodeId node, Set<NodeId> avoided) {
        return !avoided.contains(node) && site.cluster().isReachable(node) && isWhole(node);
    }

    private boolean isWhole(NodeId node) {
        return site.cluster().state().member(node) != null && !site.cluster().isFilling(node);
    }

    /** The first primaries are the same under any n_val, so the lowest that matters names those that hold it all. */
    private int nVal() {
        ClusterState state = site.cluster().state();
        return search.subject() == Search.Subject.BUCKETS
                ? state.leastFilledNVal(search.bucket().type())
                : Math.min(requireNonNull(state.props(search.bucket())).nVal(), state.filledNVal(search.bucket()));
    }
}
