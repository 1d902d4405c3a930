package dev.rondel.ring.sim;

import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** One thread of virtual time. Every choice comes from the seed, so a run can be replayed. */
public final class Simulation {
    private record Event(long atMillis, long order, Runnable task) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return atMillis != other.atMillis
                    ? Long.compare(atMillis, other.atMillis)
                    : Long.compare(order, other.order);
        }
    }

    private final long seed;
    private final SplittableRandom random;
    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long nowMillis;
    private long scheduled;

    public Simulation(long seed) {
        this.seed = seed;
        this.random = new SplittableRandom(seed);
    }

    public long nowMillis() {
        return nowMillis;
    }

    public SplittableRandom random() {
        return random;
    }

    public boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Tasks due at the same time run in the order they were scheduled. */
    public void after(long delayMillis, Runnable task) {
        events.add(new Event(nowMillis + delayMillis, scheduled++, task));
    }

    public void runFor(long millis) {
        long end = nowMillis + millis;
        while (hasEventBy(end)) step();
        nowMillis = end;
    }

    /** Lets time pass with nothing running, as if every machine were suspended. What fell due runs late. */
    public void skip(long millis) {
        nowMillis += millis;
    }

    /** Fails, naming the seed, if the condition does not come true in time. */
    public void runUntil(String what, long limitMillis, BooleanSupplier condition) {
        long end = nowMillis + limitMillis;
        while (!condition.getAsBoolean()) {
            if (!hasEventBy(end)) throw new AssertionError("seed %d: gave up waiting until %s".formatted(seed, what));
            step();
        }
    }

    private boolean hasEventBy(long millis) {
        return !events.isEmpty() && events.element().atMillis() <= millis;
    }

    private void step() {
        Event event = events.remove();
        nowMillis = Math.max(nowMillis, event.atMillis());
        try {
            event.task().run();
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError("seed %d failed at %d ms".formatted(seed, nowMillis), failure);
        }
    }
}
