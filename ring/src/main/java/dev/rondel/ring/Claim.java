package dev.rondel.ring;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Deals out preference lists one position at a time, so that the load is even for every n_val at once.
 *
 * <p>Each position is a minimum-cost assignment. Every partition first takes the node that costs least to move
 * there. Then partitions are passed from the busiest nodes to the idlest along the cheapest chains.
 */
final class Claim {
    private static final int USUAL_N_VAL = 3;
    private static final int NEVER = Integer.MAX_VALUE / 2;

    private final List<NodeId> nodes;
    // Indexed by partition, then node: where the node stood in the old list, and where it stands in the new.
    private final int[][] oldPosition;
    private final int[][] newPosition;
    // The node that each partition has at the position being dealt.
    private final int[] holder;
    // How many partitions have each node at or before that position.
    private final int[] load;
    private int position;

    Claim(Ring old, Collection<NodeId> members) {
        nodes = List.copyOf(new TreeSet<>(members));
        oldPosition = new int[old.size()][nodes.size()];
        newPosition = new int[old.size()][nodes.size()];
        holder = new int[old.size()];
        load = new int[nodes.size()];
        for (int partition = 0; partition < old.size(); partition++) {
            Arrays.fill(newPosition[partition], NEVER);
            for (int node = 0; node < nodes.size(); node++) {
                int index = old.preferenceList(partition).indexOf(nodes.get(node));
                oldPosition[partition][node] = index < 0 ? NEVER : index;
            }
        }
    }

    Ring ring() {
        NodeId[][] lists = new NodeId[holder.length][nodes.size()];
        for (position = 0; position < nodes.size(); position++) {
            for (int partition = 0; partition < holder.length; partition++) assign(partition, cheapestFor(partition));
            balance();
            for (int partition = 0; partition < holder.length; partition++) {
                lists[partition][position] = nodes.get(holder[partition]);
            }
        }
        return new Ring(Stream.of(lists).map(List::of).toList());
    }

    private int cost(int partition, int node) {
        if (newPosition[partition][node] < position) return NEVER;
        int old = oldPosition[partition][node];
        if (old <= position) return 0;
        // Reordering the usual primaries copies no data for most buckets.
        return old < USUAL_N_VAL ? 1 : 4;
    }

    private int cheapestFor(int partition) {
        // Ties start from a scattered place, so that one node's partitions fall back on many others.
        int start = new SplittableRandom((long) position * holder.length + partition).nextInt(nodes.size());
        int best = start;
        for (int step = 1; step < nodes.size(); step++) {
            int node = (start + step) % nodes.size();
            int extra = cost(partition, node) - cost(partition, best);
            if (extra < 0 || (extra == 0 && load[node] < load[best])) best = node;
        }
        return best;
    }

    private void assign(int partition, int node) {
        holder[partition] = node;
        newPosition[partition][node] = position;
        load[node]++;
    }

    /** Giving a partition from one node to another, after the handover that makes up for it, if any. */
    private record Chain(
            int cost, int partition, int to, @Nullable Chain before) {}

    private void handOver(int partition, int node) {
        newPosition[partition][holder[partition]] = NEVER;
        load[holder[partition]]--;
        assign(partition, node);
    }

    private void balance() {
        while (true) {
            int highest = IntStream.of(load).max().orElseThrow();
            if (IntStream.of(load).allMatch(each -> each >= highest - 1)) return;
            Chain[] best = cheapestChainsFrom(highest);
            if (handOverInBulk(best)) continue;
            Chain chain = Stream.of(best)
                    .filter(each -> each.cost() < NEVER && load[each.to()] < highest - 1)
                    .min(Comparator.comparingInt((Chain each) -> load[each.to()])
                            .thenComparingInt(Chain::cost))
                    .orElse(null);
            if (chain == null) return;
            for (; chain.before() != null; chain = chain.before()) handOver(chain.partition(), chain.to());
        }
    }

    /** Bellman-Ford from the busiest nodes. Moving only along shortest paths keeps negative cycles away. */
    private Chain[] cheapestChainsFrom(int highest) {
        Chain[] best = new Chain[nodes.size()];
        Arrays.setAll(best, node -> new Chain(load[node] == highest ? 0 : NEVER, -1, node, null));
        boolean improved;
        do {
            improved = false;
            for (int partition = 0; partition < holder.length; partition++) improved |= extend(best, partition);
        } while (improved);
        return best;
    }

    /** Makes every direct handover that is plainly needed and as cheap as any chain, to spare most of the searches. */
    private boolean handOverInBulk(Chain[] best) {
        int share = (position + 1) * holder.length / nodes.size();
        boolean moved = false;
        for (int partition = 0; partition < holder.length; partition++) {
            int giver = holder[partition];
            if (load[giver] <= share + 1 || best[giver].cost() == NEVER) continue;
            int costWithout = best[giver].cost() - cost(partition, giver);
            int taker = giver;
            for (int node = 0; node < best.length; node++) {
                int cost = cost(partition, node);
                if (cost < NEVER && costWithout + cost == best[node].cost() && load[node] < load[taker]) taker = node;
            }
            if (load[taker] >= share) continue;
            handOver(partition, taker);
            moved = true;
        }
        return moved;
    }

    private boolean extend(Chain[] best, int partition) {
        Chain before = best[holder[partition]];
        if (before.cost() == NEVER) return false;
        int costWithout = before.cost() - cost(partition, holder[partition]);
        boolean improved = false;
        for (int node = 0; node < best.length; node++) {
            int cost = cost(partition, node);
            if (cost < NEVER && costWithout + cost < best[node].cost()) {
                best[node] = new Chain(costWithout + cost, partition, node, before);
                improved = true;
            }
        }
        return improved;
    }
}
