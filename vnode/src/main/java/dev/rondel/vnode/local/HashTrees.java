package dev.rondel.vnode.local;

import dev.rondel.crdt.codec.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * For each partition and n_val, a two-level tree of sums over the hashes of its values. Replicas compare these to find
 * the keys on which they differ. A tree is built from the key directory when first needed, and every write updates it.
 */
public final class HashTrees {
    public static final int FANOUT = 32;

    private static final int LEAVES = FANOUT * FANOUT;

    /** A key with the hash of its value. */
    public record KeyHash(Bytes key, long hash) {}

    /** One partition's leaves, by n_val: keys with different n_vals are shared with different nodes. */
    private static final class Trees {
        long[][] byNVal = {};

        /** Value hashes are odd and key hashes are made so; a product of two odd numbers loses nothing of either. */
        void add(ValueId id, long oldHash, long newHash) {
            long keyHash = id.key().hash64();
            leaves(id.props().nVal())[leafOf(keyHash)] += (keyHash | 1) * (newHash - oldHash);
        }

        private long[] leaves(int nVal) {
            if (nVal >= byNVal.length) byNVal = Arrays.copyOf(byNVal, nVal + 1);
            if (byNVal[nVal] == null) byNVal[nVal] = new long[LEAVES];
            return byNVal[nVal];
        }

        long[] sumFrom(int minNVal) {
            long[] sum = new long[LEAVES];
            Arrays.stream(byNVal)
                    .skip(minNVal)
                    .filter(Objects::nonNull)
                    .forEach(leaves -> Arrays.setAll(sum, leaf -> sum[leaf] + leaves[leaf]));
            return sum;
        }
    }

    private final Site site;

    private final @Nullable Trees[] partitions;

    private long builtAtRingVersion;
    private long builtAtDamageCount;

    public HashTrees(Site site) {
        this.site = site;
        partitions = new Trees[site.cluster().state().ring().size()];
    }

    void changed(ValueId id, long oldHash, long newHash) {
        Trees trees = partitions[id.partition()];
        if (trees != null) trees.add(id, oldHash, newHash);
    }

    /** Over the keys with at least this n_val: the hashes of the named branches' leaves or, if none is named, of all branches. */
    public List<Long> hashes(int partition, int minNVal, List<Integer> branches) {
        long[] leaves = trees(partition).sumFrom(minNVal);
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

    private Trees trees(int partition) {
        // A new n_val moves keys between trees, and damage removes keys without a write.
        if (builtAtRingVersion != site.ringVersion()
                || builtAtDamageCount != site.store().damageCount()) {
            Arrays.fill(partitions, null);
            builtAtRingVersion = site.ringVersion();
            builtAtDamageCount = site.store().damageCount();
        }
        Trees trees = Objects.requireNonNullElseGet(partitions[partition], () -> build(partition));
        partitions[partition] = trees;
        return trees;
    }

    private Trees build(int partition) {
        Trees trees = new Trees();
        site.store().forEachObject(partition, (key, hash) -> {
            ValueId id = site.idOf(key);
            if (id != null) trees.add(id, 0, hash);
        });
        return trees;
    }

    /** From the middle of the hash, as the ring may have used either end to pick the partition. */
    private static int leafOf(long keyHash) {
        return (int) (keyHash >>> 24) & (LEAVES - 1);
    }
}
