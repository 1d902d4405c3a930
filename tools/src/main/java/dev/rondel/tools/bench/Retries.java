package dev.rondel.tools.bench;

import java.time.Duration;
import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Takes steps in rounds until all have succeeded, or none has for some time. Confined to the driver's loop. */
final class Retries {
    private static final int MAX_REASONS = 5;

    private final Workload.Steps steps;
    private final BitSet remaining;
    private final BitSet retried = new BitSet();
    private final Map<Integer, String> reasons = new TreeMap<>();
    private final long patienceNanos;
    private long lastSuccessNanos = System.nanoTime();
    private int cursor;

    Retries(Workload.Steps steps, Duration patience) {
        this.steps = steps;
        this.remaining = (BitSet) steps.numbers().clone();
        this.patienceNanos = patience.toNanos();
    }

    /** Starts a round over the steps that remain, unless there is no point. */
    boolean startRound() {
        cursor = remaining.nextSetBit(0);
        return !isRoundOver();
    }

    boolean isRoundOver() {
        return cursor < 0 || (!retried.isEmpty() && System.nanoTime() - lastSuccessNanos > patienceNanos);
    }

    CompletableFuture<?> next() {
        int number = cursor;
        cursor = remaining.nextSetBit(number + 1);
        return steps.step().apply(number).whenComplete((_, failure) -> {
            if (failure == null) {
                remaining.clear(number);
                reasons.remove(number);
                lastSuccessNanos = System.nanoTime();
            } else {
                retried.set(number);
                if (reasons.size() < MAX_REASONS || reasons.containsKey(number))
                    reasons.put(number, Phase.describe(failure));
            }
        });
    }

    Verdict verdict() {
        return new Verdict(
                steps.numbers().cardinality(),
                retried.cardinality(),
                remaining.cardinality(),
                reasons.values().stream().distinct().toList());
    }
}
