package dev.rondel.vnode.local;

import dev.rondel.config.BucketProps;
import dev.rondel.crdt.codec.Bytes;

/**
 * A value's place in the cluster.
 *
 * @param key the bucket type, bucket and key together, as stored and sent
 */
public record ValueId(Bytes key, int partition, BucketProps props) {}
