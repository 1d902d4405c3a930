package dev.rondel.crdt;

import java.util.function.Consumer;

/** The recent deltas of one value. */
@FunctionalInterface
public interface History {
    History NONE = (dots, visitor) -> dots.isEmpty();

    /** Visits the deltas with these dots, in any order, and says whether it had them all. */
    boolean visit(CausalContext dots, Consumer<Delta> visitor);
}
