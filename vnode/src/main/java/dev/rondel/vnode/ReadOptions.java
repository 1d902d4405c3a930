package dev.rondel.vnode;

import dev.rondel.crdt.codec.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Riak's read options, resolved to numbers no greater than {@code nVal}.
 *
 * @param atLeast a context from an earlier read or write of the key, which the answer must include
 * @param maxBytes a read that meets a larger copy does not load it, but fails as {@code TOO_LARGE} with its size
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
        @Nullable Bytes atLeast,
        int maxBytes) {
    public static final int ANY_SIZE = Integer.MAX_VALUE;

    public ReadOptions(
            int nVal,
            int r,
            int pr,
            int nodeConfirms,
            boolean notfoundOk,
            boolean basicQuorum,
            boolean sloppy,
            long timeoutMillis,
            @Nullable Bytes atLeast) {
        this(nVal, r, pr, nodeConfirms, notfoundOk, basicQuorum, sloppy, timeoutMillis, atLeast, ANY_SIZE);
    }

    public ReadOptions upTo(int bytes) {
        return new ReadOptions(
                nVal, r, pr, nodeConfirms, notfoundOk, basicQuorum, sloppy, timeoutMillis, atLeast, bytes);
    }
}
