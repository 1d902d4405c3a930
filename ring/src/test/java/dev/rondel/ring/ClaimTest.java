package dev.rondel.ring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ClaimTest {
    private static final int N_VAL = 3;

    @Property(seed = "913", tries = 30, shrinking = ShrinkingMode.OFF)
    void joinsAndLeavesKeepTheRingBalancedAndMoveLittle(
            @ForAll @IntRange(min = 3, max = 10) int sizeBits, @ForAll long seed) {
        Random random = new Random(seed);
        int most = random.nextBoolean() ? 100 : 12;
        Ring ring = Ring.of(1 << sizeBits, node(0));
        Set<Integer> members = new TreeSet<>(List.of(0));
        for (int change = 0; change < 5; change++) {
            for (int toggles = 1 + random.nextInt(change % 2 == 0 ? 2 * most : 3); toggles > 0; toggles--) {
                int number = random.nextInt(most);
                if (change == 0) members.add(number);
                else if (!members.add(number) && members.size() > 1) members.remove(number);
            }
            Ring next = claim(ring, members, 1);
            for (int partition = 0; partition < next.size(); partition++)
                assertThat(next.preferenceList(partition).stream().sorted().toList())
                        .isEqualTo(next.members());
            assertThat(next.members()).hasSameSizeAs(members);
            for (int nVal = 1; nVal <= 5; nVal++)
                assertThat(spread(next, nVal))
                        .as("n_val %d on %d nodes", nVal, members.size())
                        .isLessThanOrEqualTo(nVal == N_VAL ? 1 : 2);
            assertThat((double) ring.movesTo(next, N_VAL).size())
                    .isLessThanOrEqualTo(Math.ceil(1.2 * leastMoves(ring, next)));
            assertThat(claim(next, members, 1)).isEqualTo(next);
            ring = next;
        }
    }

    @Property(seed = "2", tries = 20, shrinking = ShrinkingMode.OFF)
    void replicasAreOnAsManyRacksAsThereCanBe(
            @ForAll @IntRange(min = 3, max = 10) int sizeBits,
            @ForAll @IntRange(min = 2, max = 6) int racks,
            @ForAll long seed) {
        Random random = new Random(seed);
        Ring ring = Ring.of(1 << sizeBits, node(0));
        for (int change = 0; change < 3; change++) {
            List<Integer> members = random.ints(1 + random.nextInt(100), 0, 100)
                    .distinct()
                    .boxed()
                    .toList();
            ring = claim(ring, members, racks);
            long present = racksOf(ring.members(), racks);
            for (int partition = 0; partition < ring.size(); partition++) {
                for (int nVal = 1; nVal <= 5; nVal++)
                    assertThat(racksOf(ring.primaries(partition, nVal), racks)).isEqualTo(Math.min(nVal, present));
            }
        }
    }

    @Property(seed = "3", tries = 20, shrinking = ShrinkingMode.OFF)
    void equalRacksStayBalancedAsTheyGrow(
            @ForAll @IntRange(min = 3, max = 10) int sizeBits,
            @ForAll @IntRange(min = 2, max = 6) int racks,
            @ForAll @IntRange(min = 1, max = 15) int perRack) {
        Ring old = claim(Ring.of(1 << sizeBits, node(0)), first(racks * perRack), racks);
        Ring next = claim(old, first(racks * (perRack + 1)), racks);
        assertThat(spread(old, N_VAL)).isLessThanOrEqualTo(1);
        assertThat(spread(next, N_VAL)).isLessThanOrEqualTo(1);
        assertThat((double) old.movesTo(next, N_VAL).size())
                .isLessThanOrEqualTo(Math.ceil(1.2 * leastMoves(old, next)));
    }

    @Test
    void aSuccessorTakesExactlyItsPredecessorsPlaces() {
        Ring old = claim(Ring.of(64, node(0)), first(5), 1);
        Ring next = new Claim(old, racks(List.of(0, 1, 3, 4, 9), 1), Map.of(node(9), node(2))).ring(N_VAL);
        for (int partition = 0; partition < 64; partition++) {
            assertThat(next.preferenceList(partition))
                    .isEqualTo(old.preferenceList(partition).stream()
                            .map(node -> node.equals(node(2)) ? node(9) : node)
                            .toList());
        }
    }

    /** A lower bound for any balanced ring: the vnodes there must be, less those that could at best be kept. */
    private static int leastMoves(Ring old, Ring next) {
        int vnodes = next.size() * Math.min(N_VAL, next.members().size());
        int share = vnodes / next.members().size();
        int[] loads = next.members().stream()
                .mapToInt(node -> old.vnodeCount(node, N_VAL))
                .toArray();
        int kept = IntStream.of(loads).map(load -> Math.min(load, share)).sum();
        long above = IntStream.of(loads).filter(load -> load > share).count();
        return vnodes - kept - (int) Math.min(above, vnodes % loads.length);
    }

    static Ring claim(Ring old, Collection<Integer> members, int racks) {
        return new Claim(old, racks(members, racks), Map.of()).ring(N_VAL);
    }

    private static Map<NodeId, String> racks(Collection<Integer> members, int racks) {
        return members.stream().collect(Collectors.toMap(ClaimTest::node, number -> "r" + number % racks));
    }

    private static long racksOf(List<NodeId> nodes, int racks) {
        return nodes.stream()
                .map(node -> Integer.parseInt(node.name().substring(1)) % racks)
                .distinct()
                .count();
    }

    private static int spread(Ring ring, int nVal) {
        var counts = ring.members().stream()
                .mapToInt(node -> ring.vnodeCount(node, nVal))
                .summaryStatistics();
        return counts.getMax() - counts.getMin();
    }

    private static List<Integer> first(int count) {
        return IntStream.range(0, count).boxed().toList();
    }

    private static NodeId node(int number) {
        return NodeId.parse("n" + number + "@host");
    }
}
