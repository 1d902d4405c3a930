package dev.rondel.txn;

import dev.rondel.config.BucketId;
import dev.rondel.crdt.codec.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * One page of a bucket's versions: keys ascending, each key's versions newest first.
 *
 * @param start the lowest key
 * @param end the highest key, which is included
 * @param since where a window other than {@code LATEST} starts, not included; 0 for as early as history allows
 * @param until where the window ends, included
 * @param slice from 0 to {@code slices - 1}. The slices share out the keys, so parallel readers should name one time.
 * @param continuation from the page before, whose window it keeps
 */
public record Scan(
        BucketId bucket,
        @Nullable Bytes start,
        @Nullable Bytes end,
        Window window,
        long since,
        Moment until,
        int slice,
        int slices,
        int maxResults,
        @Nullable Bytes continuation) {
    /** A page never has more rows than this, and has fewer if they are large or far between. */
    public static final int MAX_PAGE_ROWS = 10_000;

    /** The order is part of the message format. */
    public enum Window {
        /** Each key's live value at {@code until}. */
        LATEST,
        /** Every version in the window, deletions included. */
        BETWEEN,
        /** The same, and each key's live value at {@code since}. */
        THROUGH
    }

    /** The first page of a whole bucket's live values. */
    public static Scan latest(BucketId bucket, Moment at, int maxResults) {
        return new Scan(bucket, null, null, Window.LATEST, 0, at, 0, 1, maxResults, null);
    }

    public Scan continuedFrom(Bytes next) {
        return new Scan(bucket, start, end, window, since, until, slice, slices, maxResults, next);
    }
}
