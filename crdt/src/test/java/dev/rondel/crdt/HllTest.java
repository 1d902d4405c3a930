package dev.rondel.crdt;

import static dev.rondel.crdt.Operations.addNumbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.data.Percentage.withPercentage;

import org.junit.jupiter.api.Test;

class HllTest {
    private final Replica hll = new Replica(1, Kind.HLL);

    private static long estimate(Replica replica) {
        return replica.read().get(0).number().longValueExact();
    }

    @Test
    void smallSetsRoundToTheirSize() {
        for (int size = 0; size <= 50; size++) {
            hll.update(addNumbers(0, size));
            assertThat(estimate(hll)).isEqualTo(size);
        }
    }

    @Test
    void largeSetsAreWithinThreeStandardErrorsAtEveryPrecision() {
        Operation adds = addNumbers(0, 100_000);
        for (int precision = 4; precision <= 16; precision++) {
            Replica replica = new Replica(1, Kind.HLL);
            replica.hllPrecision = precision;
            replica.update(adds);
            assertThat(estimate(replica)).isCloseTo(100_000, withPercentage(3 * 104 / Math.sqrt(1 << precision)));
        }
    }

    @Test
    void aLoweredPrecisionReadsAsIfItHadAlwaysBeenSo() {
        Replica low = new Replica(2, Kind.HLL);
        Replica alwaysLow = new Replica(3, Kind.HLL);
        low.hllPrecision = 9;
        alwaysLow.hllPrecision = 9;
        hll.update(addNumbers(0, 6000));
        hll.receive(low.update(addNumbers(5000, 7000)));
        alwaysLow.update(addNumbers(0, 7000));
        assertThat(estimate(hll)).isEqualTo(estimate(alwaysLow));
    }

    @Test
    void aClearStartsAfresh() {
        hll.update(addNumbers(0, 5000));
        hll.update(Operations.CLEAR);
        assertThat(hll.read()).isEmpty();
        hll.update(addNumbers(0, 3));
        assertThat(estimate(hll)).isEqualTo(3);
    }
}
