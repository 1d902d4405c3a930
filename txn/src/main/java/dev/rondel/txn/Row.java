package dev.rondel.txn;

import dev.rondel.vnode.Content;
import dev.rondel.vnode.Key;
import org.jspecify.annotations.Nullable;

/**
 * One version of a key.
 *
 * @param time when it was committed; 0 if the key had never been written
 * @param value null if the key was absent or deleted. Its {@code modifiedMicros} is the time. In a type with a datatype,
 *     read it with {@link EmbeddedValue#read}.
 */
public record Row(Key key, long time, @Nullable Content value) {}
