package dev.rondel.crdt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class CausalContextTest {
    private static final List<Actor> ACTORS = List.of(new Actor(-1, 0), new Actor(7, 1), new Actor(7, 2));
    private static final List<Dot> DOTS = ACTORS.stream()
            .flatMap(actor -> IntStream.rangeClosed(1, 8).mapToObj(counter -> new Dot(actor, counter)))
            .toList();

    static CausalContext randomContext(Random random) {
        return contextOf(randomDots(random));
    }

    @Property(seed = "1", tries = 500)
    void behavesAsASetOfDots(@ForAll long seed) {
        Random random = new Random(seed);
        List<Dot> one = randomDots(random);
        List<Dot> other = randomDots(random);
        CausalContext context = contextOf(one);

        assertHolds(context, one::contains);
        assertHolds(context.union(contextOf(other)), dot -> one.contains(dot) || other.contains(dot));
        assertHolds(context.minus(contextOf(other)), dot -> one.contains(dot) && !other.contains(dot));
        assertHolds(
                context.only(actor -> actor.epoch() == 1),
                dot -> one.contains(dot) && dot.actor().epoch() == 1);
        assertHolds(context.withoutGaps(), dot -> dot.counter() <= highest(one, dot.actor()));
        assertThat(context.covers(contextOf(other))).isEqualTo(one.containsAll(other));
        for (Actor actor : ACTORS) assertThat(context.next(actor)).isEqualTo(new Dot(actor, highest(one, actor) + 1));
    }

    private static void assertHolds(CausalContext context, Predicate<Dot> expected) {
        List<Dot> dots = DOTS.stream().filter(expected).toList();
        assertThat(DOTS.stream().filter(context::contains).toList()).isEqualTo(dots);
        assertThat(context.dotCount()).isEqualTo(dots.size());
        assertThat(context.isEmpty()).isEqualTo(dots.isEmpty());
        assertThat(context).isEqualTo(contextOf(dots)).hasSameHashCodeAs(contextOf(dots));
    }

    private static long highest(List<Dot> dots, Actor actor) {
        return dots.stream()
                .filter(dot -> dot.actor().equals(actor))
                .mapToLong(Dot::counter)
                .max()
                .orElse(0);
    }

    private static List<Dot> randomDots(Random random) {
        return Operations.some(random.nextInt(1 << random.nextInt(7)), () -> Operations.pick(random, DOTS));
    }

    private static CausalContext contextOf(List<Dot> dots) {
        CausalContext context = CausalContext.EMPTY;
        for (Dot dot : dots) context = context.with(dot);
        return context;
    }
}
