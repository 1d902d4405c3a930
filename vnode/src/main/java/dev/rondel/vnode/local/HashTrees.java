package dev.rondel.vnode.local;

import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * For each partition and n_val, a two-level tree of sums over the hashes of its values. Replicas compare these to find
 * the keys on which they differ. A tree is built from the key directory when first needed, and every write updates it.
 */
public final class HashTrees {
    public static final int FANOUT = 32;

    private static final int LEAVES = FANOUT * FANOUT;

    /** A key with the hash of its value. */
    public record KeyHash(Bytes key, long hash) {}

    private final Site site;

    /** By partition, then by n_val: keys with different n_vals are shared with different nodes. */
    private final Map<Integer, SortedMap<Integer, long[]>> partitions = new HashMap<>();

    private long builtAtRingVersion;
    private long builtAtDamageCount;

    public HashTrees(Site site) {
        this.site = site;
    }

    void changed(ValueId id, long oldHash, long newHash) {
        SortedMap<Integer, long[]> trees = partitions.get(id.partition());
        if (trees != null) add(trees, id, oldHash, newHash);
    }

    /** Over the keys with at least this n_val: the hashes of the named branches' leaves or, if none is named, of all branches. */
    public List<Long> hashes(int partition, int minNVal, List<Integer> branches) {
        long[] leaves = new long[LEAVES];
        for (long[] tree : trees(partition).tailMap(minNVal).values())
            Arrays.setAll(leaves, leaf -> leaves[leaf] + tree[leaf]);
        IntFunction<LongStream> leavesOf = branch -> Arrays.stream(leaves, branch * FANOUT, (branch + 1) * FANOUT);
        if (branches.isEmpty())
            return IntStream.range(0, FANOUT)
                    .mapToObj(branch -> leavesOf.apply(branch).sum())
                    .toList();
        return branches.stream().flatMapToLong(leavesOf::apply).boxed().toList();
    }

    /** The hash of the node above these. */
    public static long sum(List<Long> hashes) {
        return hashes.stream().mapToLong(Long::longValue).sum();
    }

    /** The keys in these leaves, which are numbered across all branches. */
    public List<KeyHash> keys(int partition, int minNVal, List<Integer> leafNumbers) {
        BitSet leaves = new BitSet(LEAVES);
        leafNumbers.forEach(leaves::set);
        List<KeyHash> keys = new ArrayList<>();
        site.store().forEachObject(partition, (key, hash) -> {
            ValueId id = leaves.get(leafOf(key.hash64())) ? site.idOf(key) : null;
            if (id != null && id.props().nVal() >= minNVal) keys.add(new KeyHash(key, hash));
        });
        return keys;
    }

    private SortedMap<Integer, long[]> trees(int partition) {
        // A new n_val moves keys between trees, and damage removes keys without a write.
        if (builtAtRingVersion != site.ringVersion()
                || builtAtDamageCount != site.store().damageCount()) {
            partitions.clear();
            builtAtRingVersion = site.ringVersion();
            builtAtDamageCount = site.store().damageCount();
        }
        return partitions.computeIfAbsent(partition, this::build);
    }

    private SortedMap<Integer, long[]> build(int partition) {
        SortedMap<Integer, long[]> trees = new TreeMap<>();
        site.store().forEachObject(partition, (key, hash) -> {
            ValueId id = site.idOf(key);
            if (id != null) add(trees, id, 0, hash);
        });
        return trees;
    }

    /** Value hashes are odd and key hashes are made so; a product of two odd numbers loses nothing of either. */
    private static void add(Map<Integer, long[]> trees, ValueId id, long oldHash, long newHash) {
        long keyHash = id.key().hash64();
        trees.computeIfAbsent(id.props().nVal(), _ -> new long[LEAVES])[leafOf(keyHash)] +=
                (keyHash | 1) * (newHash - oldHash);
    }

    /** From the middle of the hash, as the ring may have used either end to pick the partition. */
    private static int leafOf(long keyHash) {
        return (int) (keyHash >>> 24) & (LEAVES - 1);
    }
}
