package dev.rondel.ring.sim;

import dev.rondel.ring.Loop;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.random.RandomGenerator;

/** The loop of one run of one node. After {@link #crash} none of its tasks run. */
public final class SimLoop implements Loop {
    private static final long WALL_START_MICROS = 1_700_000_000_000_000L;

    private final Simulation simulation;
    private final RandomGenerator random;
    private final Queue<Runnable> held = new ArrayDeque<>();
    private boolean isAlive = true;
    private boolean isPaused;
    private long skewMillis;
    private Runnable onCrash = () -> {};

    public SimLoop(Simulation simulation) {
        this.simulation = simulation;
        this.random = simulation.random().split();
    }

    public void crash() {
        isAlive = false;
        onCrash.run();
    }

    void onCrash(Runnable listener) {
        onCrash = listener;
    }

    public boolean isAlive() {
        return isAlive;
    }

    /** Holds back every task that falls due, until {@link #resume}. */
    public void pause() {
        isPaused = true;
    }

    public void resume() {
        isPaused = false;
        simulation.after(0, this::runHeld);
    }

    /** Sets the wall clock this far ahead. */
    public void skew(long millis) {
        skewMillis = millis;
    }

    private void runHeld() {
        while (isAlive && !isPaused && !held.isEmpty()) held.remove().run();
    }

    private void hold(Runnable task) {
        held.add(task);
        runHeld();
    }

    public void after(long delayMillis, Runnable task) {
        simulation.after(delayMillis, () -> {
            if (isAlive && !isPaused && held.isEmpty()) task.run();
            else if (isAlive) hold(task);
        });
    }

    @Override
    public void execute(Runnable task) {
        after(0, task);
    }

    @Override
    public long nowMillis() {
        return simulation.nowMillis();
    }

    @Override
    public long wallMicros() {
        return WALL_START_MICROS + (nowMillis() + skewMillis) * 1000;
    }

    @Override
    public RandomGenerator random() {
        return random;
    }

    @Override
    public void every(long periodMillis, Runnable task) {
        after(periodMillis, () -> {
            task.run();
            every(periodMillis, task);
        });
    }
}
