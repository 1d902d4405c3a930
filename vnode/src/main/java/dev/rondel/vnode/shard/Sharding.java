package dev.rondel.vnode.shard;

import dev.rondel.vnode.call.Calls;
import dev.rondel.vnode.local.Site;
import dev.rondel.vnode.local.ValueId;
import dev.rondel.vnode.protocol.Replicas;
import java.util.concurrent.Executor;

/**
 * The pieces of one node that the protocols for hashed values share.
 *
 * @param pause runs a task a moment from now
 */
record Sharding(Site site, Replicas replicas, Calls<ShardServer> calls, Executor pause) {
    ValueId shard(ValueId parent, int shard) {
        return ShardKeys.shard(site, parent, shard);
    }

    long now() {
        return site.loop().nowMillis();
    }
}
