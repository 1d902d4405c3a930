package dev.rondel.server.service.shell;

import dev.rondel.vnode.Key;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What a decoded request is to do once it starts.
 *
 * @param lane equal for work on the same key, and rarely otherwise
 */
public record Work(Effect effect, long lane, Supplier<CompletableFuture<Answer>> task) {
    /** The lane of work that may touch any key. */
    private static final long ALL_LANES = 0;

    /** What work touches, which decides what it waits for and whether it may be shed. */
    public enum Effect {
        /** No data. Never shed, so that a busy node still answers health checks. */
        NONE,
        READS_KEY,
        WRITES_KEY,
        /** May change properties, and so runs alone on its connection. */
        CHANGES_METADATA
    }

    public static Work local(Supplier<Answer> task) {
        return new Work(Effect.NONE, 0, () -> CompletableFuture.completedFuture(task.get()));
    }

    public static Work answering(Answer answer) {
        return local(() -> answer);
    }

    public static Work reading(Key key, Supplier<CompletableFuture<Answer>> task) {
        return new Work(Effect.READS_KEY, laneOf(key), task);
    }

    public static Work writing(Key key, Supplier<CompletableFuture<Answer>> task) {
        return new Work(Effect.WRITES_KEY, laneOf(key), task);
    }

    public static Work readingMany(Supplier<CompletableFuture<Answer>> task) {
        return new Work(Effect.READS_KEY, ALL_LANES, task);
    }

    public static Work writingMany(Supplier<CompletableFuture<Answer>> task) {
        return new Work(Effect.WRITES_KEY, ALL_LANES, task);
    }

    public static Work changingMetadata(Supplier<CompletableFuture<Answer>> task) {
        return new Work(Effect.CHANGES_METADATA, 0, task);
    }

    private static long laneOf(Key key) {
        return 31 * key.bucket().name().hash64() + key.name().hash64();
    }

    boolean isOnKey() {
        return effect == Effect.READS_KEY || effect == Effect.WRITES_KEY;
    }

    boolean mustFollow(Work earlier) {
        if (effect == Effect.CHANGES_METADATA || earlier.effect == Effect.CHANGES_METADATA) return true;
        return isOnKey()
                && earlier.isOnKey()
                && (lane == earlier.lane || lane == ALL_LANES || earlier.lane == ALL_LANES);
    }
}
