package dev.rondel.crdt;

import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a delta: drops some dots at a path, then perhaps writes the delta's own dot there.
 *
 * @param payload what to write, or null for a drop alone
 */
public record Effect(
        Bytes path,
        Scope scope,
        CausalContext drops,
        @Nullable Bytes payload) {
    /** How far a drop reaches. The order is part of the data format. */
    public enum Scope {
        ROW,
        /** The path and all that is beneath it. */
        SUBTREE,
        /**
         * The whole value, with the dropped dots counted as applied. Their deltas will be ignored, so this one must
         * drop all that they did. That holds for objects, whose writes and deletes all have this scope: a context
         * that holds one of those also holds all that it dropped.
         */
        SUPERSEDE;

        static final List<Scope> ALL = List.of(values());
    }
}
