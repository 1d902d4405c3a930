package dev.rondel.crdt;

import dev.rondel.crdt.codec.MalformedException;
import java.util.List;

/** What a path leads to. The codes are part of the data format, and order fields that share a name. */
public enum Kind {
    COUNTER(1),
    SET(2),
    REGISTER(3),
    FLAG(4),
    MAP(5),
    GSET(6),
    HLL(7),
    /** A plain object: a register that keeps every concurrent write as a sibling. */
    OBJECT(8),
    /** One member of a set. */
    MEMBER(9);

    private static final List<Kind> BY_CODE = List.of(values());

    private final int code;

    Kind(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    public static Kind ofCode(int code) {
        if (code < 1 || code > BY_CODE.size()) throw new MalformedException("unknown kind " + code);
        return BY_CODE.get(code - 1);
    }

    /** Whether a value of this kind has rows beneath it, and so may grow without bound. */
    public boolean hasChildren() {
        return this == SET || this == MAP || this == GSET || this == HLL;
    }
}
