package dev.rondel.ring;

import dev.rondel.config.BucketId;
import dev.rondel.config.BucketProps;
import dev.rondel.config.PropOverrides;
import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A bucket type with its buckets' overrides, all resolved ahead of use. Immutable. */
public final class BucketType {
    private record Bucket(PropOverrides overrides, BucketProps props) {}

    // Buckets are split by hash so that changing one copies few of the others.
    private static final int SHARDS = 256;
    private static final List<Map<Bytes, Bucket>> NO_BUCKETS = Collections.nCopies(SHARDS, Map.of());

    private final Bytes name;
    private final boolean isActive;
    private final PropOverrides overrides;
    private final BucketProps props;
    private final List<Map<Bytes, Bucket>> shards;
    private final boolean hasBuckets;

    private BucketType(Bytes name, boolean isActive, PropOverrides overrides, List<Map<Bytes, Bucket>> shards) {
        this.name = name;
        this.isActive = isActive;
        this.overrides = overrides;
        this.props = resolve(name, overrides);
        this.shards = shards;
        hasBuckets = shards.stream().anyMatch(shard -> !shard.isEmpty());
    }

    static BucketType created(Bytes name, PropOverrides overrides) {
        return new BucketType(name, false, overrides, NO_BUCKETS);
    }

    public static BucketProps resolve(Bytes name, PropOverrides overrides) {
        return name.equals(BucketId.DEFAULT_TYPE)
                ? BucketProps.ofDefaultType(overrides)
                : BucketProps.ofType(overrides);
    }

    public Bytes name() {
        return name;
    }

    public boolean isActive() {
        return isActive;
    }

    public BucketProps props() {
        return props;
    }

    public PropOverrides overrides() {
        return overrides;
    }

    BucketProps propsOf(Bytes bucket) {
        if (!hasBuckets) return props;
        Bucket found = shards.get(shardOf(bucket)).get(bucket);
        return found == null ? props : found.props();
    }

    public PropOverrides overridesOf(Bytes bucket) {
        Bucket found = shards.get(shardOf(bucket)).get(bucket);
        return found == null ? PropOverrides.NONE : found.overrides();
    }

    int maxNVal() {
        return buckets().mapToInt(bucket -> propsOf(bucket).nVal()).reduce(props.nVal(), Math::max);
    }

    public int minNVal() {
        return buckets().mapToInt(bucket -> propsOf(bucket).nVal()).reduce(props.nVal(), Math::min);
    }

    /** The buckets that override something. */
    public Stream<Bytes> buckets() {
        return shards.stream().flatMap(shard -> shard.keySet().stream());
    }

    int bucketCount() {
        return shards.stream().mapToInt(Map::size).sum();
    }

    BucketType activated() {
        return new BucketType(name, true, overrides, shards);
    }

    BucketType with(PropOverrides replacement) {
        if (!hasBuckets) return new BucketType(name, isActive, replacement, shards);
        BucketProps inherited = resolve(name, replacement);
        List<Map<Bytes, Bucket>> resolved = new ArrayList<>();
        for (Map<Bytes, Bucket> shard : shards) {
            Map<Bytes, Bucket> copy = new HashMap<>(shard);
            copy.replaceAll((_, old) -> new Bucket(old.overrides(), inherited.with(old.overrides())));
            resolved.add(copy);
        }
        return new BucketType(name, isActive, replacement, resolved);
    }

    BucketType withBucket(Bytes bucket, PropOverrides replacement) {
        Map<Bytes, Bucket> shard = new HashMap<>(shards.get(shardOf(bucket)));
        if (replacement.isEmpty()) shard.remove(bucket);
        else shard.put(bucket, new Bucket(replacement, props.with(replacement)));
        List<Map<Bytes, Bucket>> changed = new ArrayList<>(shards);
        changed.set(shardOf(bucket), shard);
        return new BucketType(name, isActive, overrides, changed);
    }

    private static int shardOf(Bytes bucket) {
        // The maps use the low bits of the hash.
        return (int) (bucket.hash64() >>> 32) & (SHARDS - 1);
    }
}
