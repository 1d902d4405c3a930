package dev.rondel.config;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The table of bucket properties, in the order shown. Their names are the constants' in lower case. */
@SuppressWarnings("ImmutableEnumChecker") // Kinds and defaults are immutable, which their types cannot show.
enum Prop {
    N_VAL(Scope.BUCKET, Kind.integer(1, 255), 3),
    R(Scope.BUCKET, Kind.quorum(1), Quorum.QUORUM),
    W(Scope.BUCKET, Kind.quorum(1), Quorum.QUORUM),
    DW(Scope.BUCKET, Kind.quorum(0), Quorum.QUORUM),
    RW(Scope.BUCKET, Kind.quorum(1), Quorum.QUORUM),
    PR(Scope.BUCKET, Kind.quorum(0), Quorum.of(0)),
    PW(Scope.BUCKET, Kind.quorum(0), Quorum.of(0)),
    NODE_CONFIRMS(Scope.BUCKET, Kind.quorum(0), Quorum.of(0)),
    NOTFOUND_OK(Scope.BUCKET, Kind.BOOLEAN, true),
    BASIC_QUORUM(Scope.BUCKET, Kind.BOOLEAN, false),
    SLOPPY_QUORUM(Scope.BUCKET, Kind.BOOLEAN, true),
    TIMEOUT(Scope.BUCKET, Kind.atLeast(1), 60_000),
    ALLOW_MULT(Scope.BUCKET, Kind.BOOLEAN, false),
    DVV_ENABLED(Scope.BUCKET, Kind.BOOLEAN, false),
    LAST_WRITE_WINS(Scope.BUCKET, Kind.BOOLEAN, false),
    WRITE_ONCE(Scope.TYPE, Kind.BOOLEAN, false),
    IMMUTABLE(Scope.TYPE, Kind.BOOLEAN, false),
    SYNC_ON_WRITE(Scope.BUCKET, Kind.oneOf(new String[] {"backend", "one", "all"}), "backend"),

    DATATYPE(Scope.TYPE, Kind.oneOf(DataType.values()), null),
    HLL_PRECISION(Scope.BUCKET, Kind.integer(4, 16), 14),
    COMPOSITION(Scope.BUCKET, Kind.oneOf(Composition.values()), Composition.AUTO),
    PLACEMENT(Scope.TYPE, Kind.oneOf(Placement.values()), Placement.COLOCATED),
    SHARDS(Scope.TYPE, Kind.integer(2, 256), 16),

    TRANSACTIONAL(Scope.TYPE, Kind.BOOLEAN, false),
    CONSISTENT(Scope.TYPE, Kind.BOOLEAN, false),
    HISTORY(Scope.TYPE, Kind.SECONDS, 86_400),
    OLD_VCLOCK(Scope.BUCKET, Kind.atLeast(1), 86_400),
    YOUNG_VCLOCK(Scope.BUCKET, Kind.atLeast(0), 20),
    BIG_VCLOCK(Scope.BUCKET, Kind.atLeast(1), 50),
    SMALL_VCLOCK(Scope.BUCKET, Kind.atLeast(1), 50),

    PRECOMMIT("commit hooks are", List.of()),
    POSTCOMMIT("commit hooks are", List.of()),
    CHASH_KEYFUN("custom hash functions are", function("riak_core_util", "chash_std_keyfun")),
    LINKFUN("custom link functions are", function("riak_kv_wm_link_walker", "mapreduce_linkfun")),

    SEARCH(Kind.unsupported("search is", false)),
    SEARCH_INDEX(Kind.unsupported("search is", "", "_dont_index_")),
    REPL(Kind.unsupported("replication between clusters is", false)),
    BACKEND(Kind.unsupported("a choice of backends is", "")),

    // Replies carry these beside the properties, so they come back in requests.
    HAS_PRECOMMIT(Kind.BOOLEAN),
    HAS_POSTCOMMIT(Kind.BOOLEAN),
    ACTIVE(Kind.BOOLEAN),
    NAME(new Kind("use text", null, plain -> plain)),
    CLAIMANT(NAME.kind);

    enum Scope {
        /** Set on a type or a bucket, at any time. */
        BUCKET,
        /** Set when a type is created, and never again. */
        TYPE,
        /** Checked, for the sake of Riak's clients, and then dropped. */
        NONE
    }

    final Scope scope;
    final Kind kind;
    final @Nullable Object fallback;

    Prop(Scope scope, Kind kind, @Nullable Object fallback) {
        this.scope = scope;
        this.kind = kind;
        this.fallback = fallback;
    }

    Prop(String unsupportedFeature, Object onlyValue) {
        this(Scope.NONE, Kind.unsupported(unsupportedFeature, onlyValue), onlyValue);
    }

    Prop(Kind kind) {
        this(Scope.NONE, kind, null);
    }

    static @Nullable Prop named(String name) {
        return Stream.of(values())
                .filter(prop -> prop.word().equals(name))
                .findFirst()
                .orElse(null);
    }

    static List<String> settableNames() {
        return Stream.of(values())
                .filter(prop -> prop.scope != Scope.NONE)
                .map(Prop::word)
                .toList();
    }

    /** A typed value as JSON shows it. */
    static Object plain(Object value) {
        if (value instanceof Quorum quorum) return quorum.plain();
        return value instanceof Enum<?> constant ? Words.of(constant) : value;
    }

    String word() {
        return Words.of(this);
    }

    private static Map<String, String> function(String module, String name) {
        return Collections.unmodifiableMap(new TreeMap<>(Map.of("mod", module, "fun", name)));
    }
}
