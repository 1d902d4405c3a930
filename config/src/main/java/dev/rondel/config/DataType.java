package dev.rondel.config;

import dev.rondel.crdt.Kind;

/** The kind of convergent value that every key of a bucket type holds. */
public enum DataType {
    COUNTER(Kind.COUNTER),
    SET(Kind.SET),
    GSET(Kind.GSET),
    HLL(Kind.HLL),
    MAP(Kind.MAP);

    private final Kind kind;

    DataType(Kind kind) {
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** The name in properties and replies. */
    public String word() {
        return Words.of(this);
    }
}
