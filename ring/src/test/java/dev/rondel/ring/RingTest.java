package dev.rondel.ring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class RingTest {
    @Property(seed = "913", tries = 25)
    void joinsAndLeavesKeepListsDistinctAndEveryNValBalanced(
            @ForAll @IntRange(min = 3, max = 10) int sizeBits, @ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Ring ring = Ring.of(1 << sizeBits, node(0));
        Set<NodeId> members = new TreeSet<>(ring.members());
        for (int change = 0; change < 8; change++) {
            for (int toggles = random.nextInt(1, 4); toggles > 0; toggles--) {
                NodeId node = node(random.nextInt(14));
                if (!members.add(node) && members.size() > 1) members.remove(node);
            }
            ring = ring.claimedBy(members);
            for (int partition = 0; partition < ring.size(); partition++) {
                assertThat(ring.preferenceList(partition).stream().sorted().toList())
                        .isEqualTo(List.copyOf(members));
            }
            for (int nVal = 1; nVal <= 5; nVal++) {
                assertThat(spread(ring, nVal))
                        .as("n_val %d on %d nodes", nVal, members.size())
                        .isLessThanOrEqualTo(1);
            }
        }
    }

    @Property(seed = "2", tries = 25)
    void aJoinMovesLittleMoreThanTheNewcomersShare(
            @ForAll @IntRange(min = 6, max = 9) int sizeBits, @ForAll @IntRange(min = 1, max = 11) int before) {
        Ring old = Ring.of(1 << sizeBits, node(0)).claimedBy(nodes(before));
        Ring next = old.claimedBy(nodes(before + 1));
        for (int nVal = 1; nVal <= 3; nVal++) {
            assertThat(old.movesTo(next, nVal)).hasSizeLessThanOrEqualTo(next.vnodeCount(node(before), nVal) * 5 / 4);
        }
    }

    @Property(seed = "3", tries = 25)
    void aLeaveMovesLittleMoreThanTheLeaversShare(
            @ForAll @IntRange(min = 6, max = 9) int sizeBits, @ForAll @IntRange(min = 1, max = 11) int after) {
        Ring old = Ring.of(1 << sizeBits, node(0)).claimedBy(nodes(after + 1));
        assertThat(old.movesTo(old.claimedBy(nodes(after)), 3))
                .hasSizeLessThanOrEqualTo(old.vnodeCount(node(after), 3) * 5 / 4);
    }

    @Test
    void theSameMembersInAnyOrderMoveNothing() {
        Ring ring = Ring.of(64, node(0)).claimedBy(nodes(5));
        assertThat(ring.claimedBy(List.of(node(4), node(2), node(0), node(1), node(3))))
                .isEqualTo(ring);
    }

    @Test
    void aRingSurvivesEncoding() {
        Ring ring = Ring.of(32, node(0)).claimedBy(nodes(4));
        Encoder out = new Encoder();
        ring.encode(out);
        assertThat(Ring.decode(new Decoder(out.toBytes()))).isEqualTo(ring);
    }

    @Test
    void keysSpreadOverAllPartitions() {
        Ring ring = Ring.of(64, node(0));
        int[] counts = new int[64];
        for (int i = 0; i < 64_000; i++) counts[ring.partitionOf(Bytes.utf8("key" + i))]++;
        assertThat(IntStream.of(counts)).allMatch(count -> count > 850 && count < 1150);
    }

    @Test
    void otherSizesAreRefused() {
        for (int size : new int[] {0, 4, 48, 2048}) {
            assertThatThrownBy(() -> Ring.of(size, node(0))).hasMessageContaining("power of two from 8 to 1024");
        }
    }

    private static int spread(Ring ring, int nVal) {
        var counts = ring.members().stream()
                .mapToInt(node -> ring.vnodeCount(node, nVal))
                .summaryStatistics();
        return counts.getMax() - counts.getMin();
    }

    private static List<NodeId> nodes(int count) {
        return IntStream.range(0, count).mapToObj(RingTest::node).toList();
    }

    private static NodeId node(int number) {
        return NodeId.parse("n" + number + "@host");
    }
}
