package dev.rondel.vnode.shard;

import static java.util.Objects.requireNonNull;

import dev.rondel.config.BucketProps;
import dev.rondel.config.Placement;
import dev.rondel.crdt.Annex;
import dev.rondel.crdt.Kind;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.RowSource;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;

/**
 * Where the shards of a hashed value are. A shard is stored under its parent's key and one more byte, its number.
 * Nothing else is stored in a hashed bucket, whose placement never changes, so no two keys can collide.
 */
public final class ShardKeys {
    private ShardKeys() {}

    public static boolean isHashed(BucketProps props) {
        return props.placement() == Placement.HASHED;
    }

    /** The key that clients know a stored value by. It serves for a key's name alone and for a {@link ValueId#key}. */
    public static Bytes parentOf(Bytes stored, BucketProps props) {
        return isHashed(props) ? stored.slice(0, stored.length() - 1) : stored;
    }

    /** Whether a shard holds any data. Its tally cannot tell, as it also counts notes; the parent lives if any does. */
    public static boolean isLive(RowSource rows, BucketProps props) {
        return Annex.holdsData(rows, kindOf(props));
    }

    static Kind kindOf(BucketProps props) {
        return requireNonNull(props.dataType()).kind();
    }

    public static ValueId shard(Site site, ValueId parent, int shard) {
        Bytes key = parent.key().append(shard);
        return new ValueId(key, site.cluster().state().ring().partitionOf(key), parent.props());
    }

    static ValueId sibling(Site site, ValueId shard, int other) {
        return shard(site, new ValueId(parentOf(shard.key(), shard.props()), shard.partition(), shard.props()), other);
    }

    static int numberOf(ValueId shard) {
        return shard.key().at(shard.key().length() - 1);
    }
}
