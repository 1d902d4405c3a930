package dev.rondel.vnode.query;

import dev.rondel.crdt.codec.Bytes;

/**
 * One result of a {@link Search}.
 *
 * @param name of the key or, in a listing of buckets, of the bucket
 * @param term the term that matched; the name again if no index was asked
 */
public record Hit(Bytes name, Bytes term) {}
