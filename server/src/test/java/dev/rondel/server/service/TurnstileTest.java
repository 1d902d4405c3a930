package dev.rondel.server.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rondel.ring.Loop;
import dev.rondel.server.service.Turnstile.Verdict;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TurnstileTest implements Loop {
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final List<Verdict> verdicts = new ArrayList<>();
    private final Turnstile turnstile = new Turnstile(this);
    private Runnable endPeriod;
    private long now;
    private long ticket;

    @BeforeEach
    void fill() {
        while (turnstile.isOpen()) ticket = turnstile.enter();
    }

    /** Takes one place each time, and goes to the back of the line for another. */
    private void wantMore(Verdict verdict) {
        verdicts.add(verdict);
        ticket = turnstile.enter();
        turnstile.join(this::wantMore);
    }

    private void finishOneAfter(long millis) {
        now += millis;
        turnstile.leave(ticket);
        runTasks();
    }

    private void runTasks() {
        while (!tasks.isEmpty()) tasks.remove().run();
    }

    @Test
    void aLongLineIsThinnedOutOnceItIsNoBurst() {
        for (int i = 0; i < 100; i++) turnstile.join(this::wantMore);
        runTasks();
        assertThat(verdicts).isEmpty();

        for (long millis : new long[] {900, 100, 9000}) finishOneAfter(millis);
        assertThat(verdicts).containsExactly(Verdict.SERVE, Verdict.THIN_OUT, Verdict.REFUSE_ALL);
    }

    @Test
    void aShortLineIsOnlySlowedDown() {
        turnstile.join(this::wantMore);
        for (int i = 0; i < 3; i++) finishOneAfter(1000);
        assertThat(verdicts).containsExactly(Verdict.SERVE, Verdict.SERVE, Verdict.SERVE);
    }

    @Test
    void nobodyPassesThoseInLine() {
        turnstile.join(verdicts::add);
        turnstile.leave(ticket);
        assertThat(turnstile.isOpen()).isFalse();
        runTasks();
        assertThat(turnstile.isOpen()).isTrue();
    }

    @Test
    void slowRequestsDoNotKeepOthersOut() {
        turnstile.join(verdicts::add);
        endPeriod.run();
        runTasks();
        assertThat(verdicts).containsExactly(Verdict.SERVE);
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
