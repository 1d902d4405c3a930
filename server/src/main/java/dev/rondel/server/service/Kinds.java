package dev.rondel.server.service;

import dev.rondel.config.BucketProps;
import dev.rondel.config.DataType;
import dev.rondel.crdt.Kind;
import java.util.Locale;

/** Riak's names for the kinds of value. */
public final class Kinds {
    private Kinds() {}

    public static String word(Kind kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }

    /** The data type of a bucket. One that declares none can hold only legacy counters. */
    static Kind of(BucketProps props) {
        DataType declared = props.dataType();
        return declared == null ? Kind.COUNTER : declared.kind();
    }

    static boolean isSet(Kind kind) {
        return kind == Kind.SET || kind == Kind.GSET;
    }

    /** Whether Riak gives a context with a value of this kind. */
    public static boolean hasContext(Kind kind) {
        return kind == Kind.SET || kind == Kind.MAP;
    }
}
