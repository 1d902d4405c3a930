package dev.rondel.server.service.shell;

import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.vnode.Key;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What a decoded request is to do once it starts.
 *
 * @param need what the caller must have been granted, which no work can be made without
 * @param lane equal for work on the same key, and rarely otherwise
 */
public record Work(Need need, Effect effect, long lane, Supplier<CompletableFuture<Answer>> task) {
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

    public static Work local(Need need, Supplier<Answer> task) {
        return new Work(need, Effect.NONE, 0, () -> CompletableFuture.completedFuture(task.get()));
    }

    public static Work answering(Need need, Answer answer) {
        return local(need, () -> answer);
    }

    public static Work reading(Key key, Supplier<CompletableFuture<Answer>> task) {
        return new Work(Need.on(Permission.GET, key.bucket()), Effect.READS_KEY, laneOf(key), task);
    }

    public static Work writing(Key key, Supplier<CompletableFuture<Answer>> task) {
        return new Work(Need.on(Permission.PUT, key.bucket()), Effect.WRITES_KEY, laneOf(key), task);
    }

    public static Work readingMany(Need need, Supplier<CompletableFuture<Answer>> task) {
        return new Work(need, Effect.READS_KEY, ALL_LANES, task);
    }

    public static Work writingMany(Need need, Supplier<CompletableFuture<Answer>> task) {
        return new Work(need, Effect.WRITES_KEY, ALL_LANES, task);
    }

    public static Work changingMetadata(Need need, Supplier<CompletableFuture<Answer>> task) {
        return new Work(need, Effect.CHANGES_METADATA, 0, task);
    }

    public static Work deleting(Key key, Supplier<CompletableFuture<Answer>> task) {
        return writing(key, task).needing(Need.on(Permission.DELETE, key.bucket()));
    }

    public Work needing(Need other) {
        return new Work(other, effect, lane, task);
    }

    public Work doing(Supplier<CompletableFuture<Answer>> other) {
        return new Work(need, effect, lane, other);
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
