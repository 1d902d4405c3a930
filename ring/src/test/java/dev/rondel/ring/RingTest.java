package dev.rondel.ring;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RingTest {
    @Test
    void aRingSurvivesEncoding() {
        Ring ring = ClaimTest.claim(Ring.of(32, node(0)), List.of(0, 1, 2, 3), 1);
        Encoder out = new Encoder();
        ring.encode(out);
        assertThat(Ring.decode(new Decoder(out.toBytes()))).isEqualTo(ring);
    }

    @Test
    void aRingOfAWrongSizeOrWithWrongListsIsMalformed() {
        for (List<List<Integer>> lists : List.of(
                List.<List<Integer>>of(),
                nCopies(7, List.of(0, 1)),
                nCopies(8, List.of(0, 2)),
                nCopies(8, List.of(1, 1)),
                nCopies(8, List.of(0)))) {
            Encoder out = new Encoder().list(List.of(node(0), node(1)), NodeId::encode);
            out.list(lists, (list, to) -> to.list(list, (number, each) -> each.varint(number)));
            assertThatThrownBy(() -> Ring.decode(new Decoder(out.toBytes()))).isInstanceOf(MalformedException.class);
        }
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

    private static NodeId node(int number) {
        return NodeId.parse("n" + number + "@host");
    }
}
