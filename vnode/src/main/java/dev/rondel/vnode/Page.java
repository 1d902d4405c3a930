package dev.rondel.vnode;

import dev.rondel.crdt.Element;
import dev.rondel.crdt.codec.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data type as read, in batches of bounded size that all come from one moment of the value.
 *
 * @param context good for removing anything that the read shows; null if no replica asked has ever held the key
 * @param found whether the value, and the set or map at the selected path, exists
 * @param count how many members or fields there are at the selected path, whichever of them were selected; if the
 *     top-level children of a hashed value were selected by name, only those in the shards of these names
 * @param storedBytes the size of all that is at the selected path
 * @param continuation on the last batch, if {@code maxResults} left children out
 * @param rest null on the last batch
 */
public record Page(
        @Nullable Bytes context,
        boolean found,
        long count,
        long storedBytes,
        List<Element> elements,
        @Nullable Bytes continuation,
        @Nullable Rest rest) {
    /** The batches to come. Call one of the two methods, once; a read left idle for a minute ends in a failure. */
    public interface Rest {
        void next(Reply<Page> reply);

        void abandon();
    }
}
