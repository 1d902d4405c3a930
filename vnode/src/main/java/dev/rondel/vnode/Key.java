package dev.rondel.vnode;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;

/** Names a value. */
public record Key(BucketId bucket, Bytes name) {}
