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
         * The whole value, with the dropped dots counted as applied. That is sound for objects, whose updates do
         * nothing that a later one covering them leaves standing, and it makes their contexts plain version vectors.
         */
        SUPERSEDE;

        static final List<Scope> ALL = List.of(values());
    }
}
