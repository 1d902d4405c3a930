package dev.rondel.config;

/** The kind of convergent value that every key of a bucket type holds. */
public enum DataType {
    COUNTER,
    SET,
    GSET,
    HLL,
    MAP;

    /** The name in properties and replies. */
    public String word() {
        return Words.of(this);
    }
}
