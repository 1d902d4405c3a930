package dev.rondel.crdt;

import java.util.function.Consumer;

/** The recent deltas of one value. */
@FunctionalInterface
public interface History {
    History NONE = (dots, _, _) -> dots.isEmpty();

    /** Visits the deltas with these dots, in any order, and says whether they were all among the latest so many. */
    boolean visit(CausalContext dots, long latest, Consumer<Delta> visitor);
}
