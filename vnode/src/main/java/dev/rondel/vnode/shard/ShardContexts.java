package dev.rondel.vnode.shard;

import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.vnode.protocol.Tokens;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The causal context of a hashed value: one for each shard that it speaks of. They are kept apart because a shard
 * would wait for ever for another's dots.
 */
record ShardContexts(SortedMap<Integer, CausalContext> byShard) {
    static final ShardContexts NONE = new ShardContexts(Collections.emptySortedMap());

    static ShardContexts of(int shard, CausalContext context) {
        return new ShardContexts(new TreeMap<>(Map.of(shard, context)));
    }

    /** {@link #NONE} for no token. */
    static ShardContexts ofToken(@Nullable Bytes token) {
        return token == null ? NONE : Tokens.shardContexts(token, ShardContexts::decode);
    }

    /** Null if none of the shards was ever written. */
    @Nullable
    Bytes toToken() {
        return isEmpty() ? null : Tokens.ofShardContexts(this::encode);
    }

    CausalContext in(int shard) {
        return byShard.getOrDefault(shard, CausalContext.EMPTY);
    }

    boolean speaksOf(int shard) {
        return byShard.containsKey(shard);
    }

    boolean isEmpty() {
        return byShard.values().stream().allMatch(CausalContext::isEmpty);
    }

    ShardContexts union(ShardContexts other) {
        SortedMap<Integer, CausalContext> joined = new TreeMap<>(byShard);
        other.byShard.forEach((shard, context) -> joined.merge(shard, context, CausalContext::union));
        return new ShardContexts(joined);
    }

    /** It speaks only of the shards that have dots left. */
    ShardContexts minus(ShardContexts other) {
        SortedMap<Integer, CausalContext> left = new TreeMap<>();
        byShard.forEach((shard, context) -> {
            CausalContext dots = context.minus(other.in(shard));
            if (!dots.isEmpty()) left.put(shard, dots);
        });
        return new ShardContexts(left);
    }

    ShardContexts intersection(ShardContexts other) {
        return minus(minus(other));
    }

    void encode(Encoder out) {
        out.list(byShard.entrySet(), (entry, o) -> entry.getValue().encode(o.u8(entry.getKey())));
    }

    static ShardContexts decode(Decoder in) {
        SortedMap<Integer, CausalContext> byShard = new TreeMap<>();
        for (int left = in.count(); left > 0; left--) byShard.put(in.u8(), CausalContext.decode(in));
        return new ShardContexts(byShard);
    }
}
