package dev.rondel.vnode;

import dev.rondel.crdt.Dot;
import dev.rondel.crdt.codec.Bytes;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a key holds.
 *
 * @param vclock null if no replica asked has ever held the key
 * @param siblings oldest first, tombstones included; just the last where the bucket keeps only that
 * @param holdsDataType whether a live data type or legacy counter is stored under the key
 */
public record StoredObject(@Nullable Bytes vclock, List<Sibling> siblings, boolean holdsDataType) {
    /** The dot names the write, the same on every replica, and so can serve as a vtag. */
    public record Sibling(Dot dot, Content content) {
        public static final Comparator<Sibling> OLDEST_FIRST = Comparator.comparingLong(
                        (Sibling sibling) -> sibling.content.modifiedMicros())
                .thenComparing(Sibling::dot);
    }
}
