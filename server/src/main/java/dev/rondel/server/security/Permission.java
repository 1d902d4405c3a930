package dev.rondel.server.security;

import dev.rondel.config.Words;
import java.util.List;
import java.util.stream.Stream;

/** What can be granted. Those that begin {@code rondel.} concern the whole cluster, and the others are Riak's. */
public enum Permission {
    GET("riak_kv.get"),
    PUT("riak_kv.put"),
    DELETE("riak_kv.delete"),
    INDEX("riak_kv.index"),
    LIST_KEYS("riak_kv.list_keys"),
    LIST_BUCKETS("riak_kv.list_buckets"),
    GET_PREFLIST("riak_kv.get_preflist"),
    /** Allows nothing, but scripts written for Riak grant it. */
    MAP_REDUCE("riak_kv.mapreduce"),
    GET_BUCKET("riak_core.get_bucket"),
    SET_BUCKET("riak_core.set_bucket"),
    GET_BUCKET_TYPE("riak_core.get_bucket_type"),
    SET_BUCKET_TYPE("riak_core.set_bucket_type"),
    STATUS("rondel.status"),
    CONSOLE("rondel.console"),
    ADMIN("rondel.admin"),
    BACKUP("rondel.backup"),
    SECURITY("rondel.security");

    private final String word;

    Permission(String word) {
        this.word = word;
    }

    public static Permission parse(String word) {
        for (Permission permission : values()) {
            if (permission.word.equals(word)) return permission;
        }
        List<String> words = Stream.of(values()).map(Permission::toString).toList();
        throw new IllegalArgumentException(
                "'%s' is not a permission; %s".formatted(Words.shown(word), Words.suggestion(word, words)));
    }

    boolean isClusterWide() {
        return word.startsWith("rondel.");
    }

    @Override
    public String toString() {
        return word;
    }
}
