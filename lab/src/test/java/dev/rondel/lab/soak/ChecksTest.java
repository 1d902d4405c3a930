package dev.rondel.lab.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ChecksTest {
    private final Items items = new Items();
    private final Tally tally = new Tally();

    @Test
    void aStrictWriteBindsOnlyTheStrictReadsThatBeginAfterIt() {
        long before = items.now();
        items.added(items.next(), true);

        items.check(before, Set.of());
        items.check(Items.NOTHING, Set.of());
        items.check(items.settledAt(), Set.of());
        assertThatThrownBy(() -> items.check(items.now(), Set.of())).hasMessageContaining("missing");
    }

    @Test
    void aSloppyWriteBindsOnceTheClusterHasSettled() {
        items.added(items.next(), false);
        items.check(items.now(), Set.of());

        items.settle();
        assertThatThrownBy(() -> items.check(items.settledAt(), Set.of())).hasMessageContaining("missing");
    }

    @Test
    void anItemMayGoOnceItsRemovalIsSentAndMustStayGoneOnceThatIsAcknowledged() {
        Set<Integer> item = Set.of(items.next());
        items.added(0, false);
        items.removing(item);
        items.settle();
        items.check(items.now(), item);
        items.check(items.now(), Set.of());

        items.removed(item, true);
        assertThatThrownBy(() -> items.check(items.now(), item)).hasMessageContaining("came back");
    }

    @Test
    void onlyWholeItemsThatWereSentMayShow() {
        items.check(items.now(), Set.of(items.next()));

        assertThatThrownBy(() -> items.check(Items.NOTHING, Set.of(1))).hasMessageContaining("never sent");
        assertThatThrownBy(() -> CollectionSubject.itemsIn(List.of("0.a", "0.b", "1.b")))
                .hasMessageContaining("part of item 1");
    }

    @Test
    void aCounterIsBetweenWhatWasAcknowledgedAndWhatMayHaveArrived() {
        for (int i = 0; i < 4; i++) tally.sending();
        tally.acknowledged(true);
        tally.acknowledged(false);
        tally.notSent();

        tally.check(tally.least(), 1);
        assertThatThrownBy(() -> tally.check(tally.least(), 0)).hasMessageContaining("from 1 to 3");
        assertThatThrownBy(() -> tally.check(0, 4)).isInstanceOf(Violation.class);
        assertThatThrownBy(() -> tally.audit(1)).hasMessageContaining("from 2 to 3");
    }

    @Test
    void anUnansweredIncrementThatWasFoundHidesNoLaterLoss() {
        tally.sending();
        tally.audit(1);
        tally.sending();
        tally.acknowledged(true);

        assertThatThrownBy(() -> tally.audit(1)).hasMessageContaining("from 2 to 2");
    }

    @Test
    void aWarmUpAndSawTeethLevelOffAndASteadyRiseDoesNot() {
        assertThat(trend(time -> 100 * Math.min(time, 10)).levelsOff(0)).isTrue();
        assertThat(trend(time -> 1000 + 300 * (time % 4)).levelsOff(300)).isTrue();
        assertThat(trend(time -> 1000 + 20 * time).levelsOff(100)).isFalse();
    }

    private static Trend trend(LongUnaryOperator level) {
        return Trend.of(LongStream.range(0, 30).map(level).boxed().toList());
    }
}
