package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the object workloads need of a store. Calls are made, and futures complete, on the {@link Driver}'s loop. */
public interface ObjectStore {
    /** A key's concurrent values, none if it is absent, and the opaque version that a write needs to replace them. */
    record Siblings(List<ByteString> values, ByteString version) {}

    CompletableFuture<Siblings> get(ByteString key);

    /** Replaces the values that {@code version} was read with. It is empty for a new key. */
    CompletableFuture<?> put(ByteString key, ByteString value, ByteString version);

    /** False if the last of concurrent writes wins. */
    default boolean keepsSiblings() {
        return true;
    }
}
