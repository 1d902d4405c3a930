package dev.rondel.server.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.ring.Loop;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TurnstileTest implements Loop {
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final Turnstile turnstile = new Turnstile(this);
    private final Deque<Long> tickets = new ArrayDeque<>();
    private Runnable endPeriod;
    private long now;

    /** A connection that sends requests when told, and starts them as it may. */
    private final class Client implements Turnstile.Waiter {
        final Turnstile.Pass pass = turnstile.passFor(this);
        int waiting;
        int started;
        int refused;

        Client send(int requests) {
            waiting += requests;
            for (; waiting > 0 && pass.tryStart(); waiting--, started++) tickets.add(turnstile.enter());
            return this;
        }

        @Override
        public int waiting() {
            return waiting;
        }

        @Override
        public void reachedFront(int refusals) {
            refused += refusals;
            send(-refusals);
        }
    }

    @BeforeEach
    void fill() {
        new Client().send(1024);
    }

    private List<Client> crowd(int clients, int requestsEach) {
        return Stream.generate(() -> new Client().send(requestsEach))
                .limit(clients)
                .toList();
    }

    private void finishAllAfter(long millis) {
        now += millis;
        while (!tickets.isEmpty()) turnstile.leave(tickets.remove());
        runTasks();
    }

    private void runTasks() {
        while (!tasks.isEmpty()) tasks.remove().run();
    }

    @Test
    void aLongLineIsThinnedOutOnceItIsNoBurst() {
        Client first = crowd(100, 1000).getFirst();
        runTasks();
        assertThat(first.started).isZero();

        for (int i = 0; i < 12; i++) finishAllAfter(50);
        assertThat(first.refused).isZero();

        int startedInBurst = first.started;
        for (int i = 0; i < 6; i++) finishAllAfter(500);
        assertThat(first.started - startedInBurst).isEqualTo(128);
        assertThat(first.refused).isEqualTo(8);
    }

    @Test
    void aWaitOfTenSecondsEndsInRefusal() {
        Client client = new Client().send(5);
        finishAllAfter(10_000);
        assertThat(client.refused).isEqualTo(5);
    }

    @Test
    void aShortLineIsOnlySlowedDown() {
        Client client = new Client().send(3000);
        for (int i = 0; i < 3; i++) finishAllAfter(1000);
        assertThat(client.started).isEqualTo(3000);
    }

    @Test
    void aNewcomerDoesNotPassThoseInLine() {
        Client earlier = new Client().send(1);
        turnstile.leave(tickets.remove());
        assertThat(new Client().send(1).started).isZero();
        runTasks();
        assertThat(earlier.started).isOne();
    }

    @Test
    void aTurnCoversAFewRequestsYetToCome() {
        List<Client> crowd = crowd(10_000, 1);
        finishAllAfter(0);
        assertThat(crowd.get(0).send(100).started).isEqualTo(8);

        endPeriod.run();
        endPeriod.run();
        assertThat(crowd.get(1).send(1).started).as("once its turn has lapsed").isOne();
    }

    @Test
    void slowRequestsDoNotKeepOthersOut() {
        Client client = new Client().send(1);
        endPeriod.run();
        runTasks();
        assertThat(client.started).isOne();
    }

    @Test
    void restsGrowWithTheNumberWhoRest() {
        List<Long> rests =
                crowd(2000, 0).stream().map(client -> client.pass.beginRest()).toList();
        assertThat(List.of(rests.get(0), rests.get(124), rests.get(1999))).containsExactly(50L, 500L, 1000L);
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public void every(long periodMillis, Runnable task) {
        endPeriod = task;
    }

    @Override
    public long nowMillis() {
        return now;
    }

    @Override
    public long wallMicros() {
        throw new UnsupportedOperationException();
    }

    @Override
    public RandomGenerator random() {
        throw new UnsupportedOperationException();
    }
}
