package dev.rondel.config;

/** What a bucket does with writes that did not see each other. */
public enum SiblingRule {
    /** All are kept as siblings. */
    KEEP,
    /** Only the latest is kept, because {@code allow_mult = false} or {@code last_write_wins} was asked for. */
    LAST_WRITE_WINS,
    /**
     * An untyped bucket on which {@code allow_mult} was never set. A put with no vclock replaces what its coordinator
     * holds; any other concurrent write is kept as a sibling.
     */
    OVERWRITE_IF_BLIND
}
