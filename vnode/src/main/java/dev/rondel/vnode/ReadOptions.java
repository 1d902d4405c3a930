package dev.rondel.vnode;

import dev.rondel.crdt.codec.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Riak's read options, resolved to numbers no greater than {@code nVal}.
 *
 * @param atLeast a context from an earlier read or write of the key, which the answer must include
 */
public record ReadOptions(
        int nVal,
        int r,
        int pr,
        int nodeConfirms,
        boolean notfoundOk,
        boolean basicQuorum,
        boolean sloppy,
        long timeoutMillis,
        @Nullable Bytes atLeast) {}
