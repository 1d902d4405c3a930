package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * Makes preference lists as nested sets of primaries, each one a {@link Deal}.
 *
 * <p>The set for the usual n_val is dealt first and freely, so it is the best there is. Smaller sets are dealt from
 * within it and a few larger ones around it. The remaining nodes follow in an order that only their names decide.
 */
final class Claim {
    private static final int MIN_DEALT = 5;
    private static final int MAX_USUAL_N_VAL = 8;

    private final List<NodeId> nodes;
    private final int[] racks;
    // Indexed by partition, then node: where the node stood in the old list.
    private final int[][] oldPosition;

    /** @param predecessors for each newcomer that replaces a member, that member */
    Claim(Ring old, Map<NodeId, String> rackOf, Map<NodeId, NodeId> predecessors) {
        nodes = List.copyOf(new TreeSet<>(rackOf.keySet()));
        List<String> rackNames = nodes.stream().map(rackOf::get).distinct().toList();
        racks = nodes.stream().map(rackOf::get).mapToInt(rackNames::indexOf).toArray();
        Map<NodeId, Integer> heirs = new HashMap<>();
        for (int node = 0; node < nodes.size(); node++)
            heirs.put(predecessors.getOrDefault(nodes.get(node), nodes.get(node)), node);
        oldPosition = new int[old.size()][nodes.size()];
        for (int partition = 0; partition < old.size(); partition++) {
            Arrays.fill(oldPosition[partition], Integer.MAX_VALUE);
            int position = 0;
            for (NodeId node : old.preferenceList(partition)) {
                Integer heir = heirs.get(node);
                if (heir != null) oldPosition[partition][heir] = position;
                position++;
            }
        }
    }

    Ring ring(int usualNVal) {
        int usual = Math.min(Math.min(usualNVal, MAX_USUAL_N_VAL), nodes.size());
        int dealt = Math.min(Math.max(usual + 1, MIN_DEALT), nodes.size());
        boolean[][] nobody = new boolean[oldPosition.length][nodes.size()];
        boolean[][] everybody = new boolean[oldPosition.length][nodes.size()];
        for (boolean[] row : everybody) Arrays.fill(row, true);
        boolean[][][] sets = new boolean[dealt + 1][][];
        sets[0] = nobody;
        sets[usual] = new Deal(usual, racks, oldPosition, nobody, everybody).best();
        for (int size = usual - 1; size > 0; size--)
            sets[size] = new Deal(size, racks, oldPosition, nobody, sets[size + 1]).best();
        for (int size = usual + 1; size <= dealt; size++)
            sets[size] = new Deal(size, racks, oldPosition, sets[size - 1], everybody).best();
        long[] names = nodes.stream()
                .mapToLong(node -> Bytes.utf8(node.toString()).hash64())
                .toArray();
        return new Ring(IntStream.range(0, oldPosition.length)
                .mapToObj(partition -> list(partition, sets, names))
                .toList());
    }

    private List<NodeId> list(int partition, boolean[][][] sets, long[] names) {
        // Each holds a rank above the node's index, so that sorting numbers sorts the nodes.
        long[] order = new long[nodes.size()];
        for (int node = 0; node < order.length; node++) {
            int rank = 1;
            while (rank < sets.length && !sets[rank][partition][node]) rank++;
            if (rank == sets.length) rank += new SplittableRandom(names[node] + partition).nextInt(1 << 30);
            order[node] = (long) rank << Integer.SIZE | node;
        }
        Arrays.sort(order);
        NodeId[] list = new NodeId[order.length];
        Arrays.setAll(list, position -> nodes.get((int) order[position]));
        return List.of(list);
    }
}
