package dev.rondel.ring;

import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Chooses a set of primaries of one size for every partition. In order of weight: each set is spread over as many racks
 * as it can be, the nodes' loads are as even as that allows, and as few nodes as possible are new to their sets.
 *
 * <p>It is a minimum-cost flow, solved by successive shortest paths. A greedy start is close, and has no cycle of
 * swaps that would save a move. Load is then passed along the cheapest chains of swaps, which keeps it so.
 */
final class Deal {
    private static final int NONE = -1;

    private final int size;
    private final int[] racks;
    private final int[][] oldPosition;
    // These are indexed by partition, then node.
    private final boolean[][] required;
    private final boolean[][] allowed;
    private final boolean[][] chosen;
    // Indexed by partition, then rack.
    private final int[][] inRack;
    private final int[] load;
    // Indexed by giver, then taker: the partition that is cheapest to pass between them, and the moves that adds.
    private final int[][] swap;
    private final int[][] swapCost;
    private final BitSet staleGivers = new BitSet();

    Deal(int size, int[] racks, int[][] oldPosition, boolean[][] required, boolean[][] allowed) {
        this.size = size;
        this.racks = racks;
        this.oldPosition = oldPosition;
        this.required = required;
        this.allowed = allowed;
        chosen = new boolean[oldPosition.length][racks.length];
        inRack = new int[oldPosition.length][racks.length];
        load = new int[racks.length];
        swap = new int[racks.length][racks.length];
        swapCost = new int[racks.length][racks.length];
    }

    boolean[][] best() {
        start();
        staleGivers.set(0, load.length);
        boolean isImproved = true;
        while (isImproved) isImproved = passAlongCheapestChain();
        return chosen;
    }

    private int cost(int partition, int node) {
        return oldPosition[partition][node] < size ? 0 : 1;
    }

    private boolean isExpected(int partition, int node) {
        return required[partition][node] || (allowed[partition][node] && cost(partition, node) == 0);
    }

    /** Loads begin as they were, and a price on each node that had over its share makes it shed partitions. */
    private void start() {
        int share = size * chosen.length / load.length;
        for (int partition = 0; partition < chosen.length; partition++) {
            for (int node = 0; node < load.length; node++) if (isExpected(partition, node)) load[node]++;
        }
        int[] price = IntStream.of(load).map(each -> each > share ? 1 : 0).toArray();
        SplittableRandom scatter = new SplittableRandom(size);
        for (int partition = 0; partition < chosen.length; partition++) {
            int lacking = size;
            for (int node = 0; node < load.length; node++) {
                if (isExpected(partition, node)) load[node]--;
                if (!required[partition][node]) continue;
                set(partition, node, true);
                lacking--;
            }
            for (; lacking > 0; lacking--)
                set(partition, bestAddition(partition, price, share, scatter.nextInt(load.length)), true);
        }
    }

    /** Ties start from a scattered place, so that one node shares its partitions with many others. */
    private int bestAddition(int partition, int[] price, int share, int first) {
        int best = NONE;
        long lowest = Long.MAX_VALUE;
        for (int step = 0; step < load.length; step++) {
            int node = (first + step) % load.length;
            if (chosen[partition][node] || !allowed[partition][node]) continue;
            int cost = cost(partition, node);
            long fullness = cost == 0 && load[node] < share ? 0 : load[node] + 1;
            long rank = (long) inRack[partition][racks[node]] << 40 | (long) (cost + price[node]) << 20 | fullness;
            if (rank < lowest) {
                lowest = rank;
                best = node;
            }
        }
        return best;
    }

    private void set(int partition, int node, boolean isChosen) {
        chosen[partition][node] = isChosen;
        inRack[partition][racks[node]] += isChosen ? 1 : -1;
        load[node] += isChosen ? 1 : -1;
    }

    private void findSwaps(int giver) {
        int[] cheapest = swapCost[giver];
        Arrays.fill(swap[giver], NONE);
        Arrays.fill(cheapest, Integer.MAX_VALUE);
        for (int partition = 0; partition < chosen.length; partition++) {
            if (!chosen[partition][giver] || required[partition][giver]) continue;
            int[] counts = inRack[partition];
            int saved = cost(partition, giver);
            for (int taker = 0; taker < load.length; taker++) {
                int cost = cost(partition, taker) - saved;
                if (cost >= cheapest[taker] || chosen[partition][taker] || !allowed[partition][taker]) continue;
                if (racks[taker] != racks[giver] && counts[racks[taker]] >= counts[racks[giver]]) continue;
                cheapest[taker] = cost;
                swap[giver][taker] = partition;
            }
        }
    }

    /**
     * Bellman-Ford from all nodes at once. Load outweighs any moves, and a move any number of swaps. A chain with the
     * fewest swaps never brings two nodes of one rack into a partition, as it could have gone straight to the second.
     */
    private boolean passAlongCheapestChain() {
        staleGivers.stream().forEach(this::findSwaps);
        staleGivers.clear();
        long perMove = load.length + 1L;
        long perLoad = 2 * perMove * perMove;
        long[] distance = IntStream.of(load).mapToLong(each -> -perLoad * each).toArray();
        int[] before = new int[load.length];
        Arrays.fill(before, NONE);
        BitSet open = new BitSet();
        open.set(0, load.length);
        while (!open.isEmpty()) {
            int giver = open.nextSetBit(0);
            for (int node = giver; node >= 0; node = open.nextSetBit(node + 1))
                if (distance[node] < distance[giver]) giver = node;
            open.clear(giver);
            for (int taker = 0; taker < load.length; taker++) {
                long through = distance[giver] + perMove * swapCost[giver][taker] + 1;
                if (swap[giver][taker] == NONE || through >= distance[taker]) continue;
                distance[taker] = through;
                before[taker] = giver;
                open.set(taker);
            }
        }
        int end = NONE;
        long bestGain = 0;
        for (int node = 0; node < load.length; node++) {
            long gain = -distance[node] - perLoad * (load[node] + 1);
            if (gain > bestGain) {
                bestGain = gain;
                end = node;
            }
        }
        if (end == NONE) return false;
        for (int taker = end; before[taker] != NONE; taker = before[taker]) pass(before[taker], taker);
        return true;
    }

    private void pass(int giver, int taker) {
        int partition = swap[giver][taker];
        set(partition, taker, true);
        for (int node = 0; node < load.length; node++) if (chosen[partition][node]) staleGivers.set(node);
        set(partition, giver, false);
    }
}
