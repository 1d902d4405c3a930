package dev.rondel.server.service.shell;

import dev.rondel.server.security.Need;
import dev.rondel.server.security.Permission;
import dev.rondel.vnode.Key;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * What a decoded request is to do once it starts.
 *
 * @param need what the caller must have been granted, which no work can be made without
 */
public record Work(Need need, Effect effect, Lanes lanes, Supplier<CompletableFuture<Answer>> task) {
    /** What work touches, which decides what it waits for and whether it may be shed. */
    public enum Effect {
        /** No data. Never shed, so that a busy node still answers health checks. */
        NONE,
        READS_KEY,
        WRITES_KEY,
        /** A write that need not wait for others of its kind. */
        ADDS_TO_KEY,
        /** May change properties, and so runs alone on its connection. */
        CHANGES_METADATA
    }

    public static Work local(Need need, Supplier<Answer> task) {
        return new Work(need, Effect.NONE, Lanes.ALL, () -> CompletableFuture.completedFuture(task.get()));
    }

    public static Work answering(Need need, Answer answer) {
        return local(need, () -> answer);
    }

    public static Work reading(Key key, Supplier<CompletableFuture<Answer>> task) {
        return new Work(Need.on(Permission.GET, key.bucket()), Effect.READS_KEY, Lanes.of(List.of(key)), task);
    }

    public static Work writing(Key key, Supplier<CompletableFuture<Answer>> task) {
        return updating(key, false, task);
    }

    public static Work updating(Key key, boolean commutes, Supplier<CompletableFuture<Answer>> task) {
        Effect effect = commutes ? Effect.ADDS_TO_KEY : Effect.WRITES_KEY;
        return new Work(Need.on(Permission.PUT, key.bucket()), effect, Lanes.of(List.of(key)), task);
    }

    public static Work readingMany(Need need, Lanes lanes, Supplier<CompletableFuture<Answer>> task) {
        return new Work(need, Effect.READS_KEY, lanes, task);
    }

    public static Work writingMany(Need need, Lanes lanes, Supplier<CompletableFuture<Answer>> task) {
        return new Work(need, Effect.WRITES_KEY, lanes, task);
    }

    public static Work changingMetadata(Need need, Supplier<CompletableFuture<Answer>> task) {
        return new Work(need, Effect.CHANGES_METADATA, Lanes.ALL, task);
    }

    public static Work deleting(Key key, Supplier<CompletableFuture<Answer>> task) {
        return writing(key, task).needing(Need.on(Permission.DELETE, key.bucket()));
    }

    public Work needing(Need other) {
        return new Work(other, effect, lanes, task);
    }

    public Work doing(Supplier<CompletableFuture<Answer>> other) {
        return new Work(need, effect, lanes, other);
    }

    boolean isOnKey() {
        return effect != Effect.NONE && effect != Effect.CHANGES_METADATA;
    }

    boolean mustFollow(Work earlier) {
        if (effect == Effect.CHANGES_METADATA || earlier.effect == Effect.CHANGES_METADATA) return true;
        if (effect == Effect.ADDS_TO_KEY && earlier.effect == Effect.ADDS_TO_KEY) return false;
        return isOnKey() && earlier.isOnKey() && lanes.cross(earlier.lanes);
    }
}
