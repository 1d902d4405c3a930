package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the transfer workload needs of a store. */
public interface TransactionalStore extends ObjectStore {
    /** Values from one moment, in the order asked. That of an absent key is empty. */
    record Snapshot(List<ByteString> values, long time) {}

    CompletableFuture<Snapshot> read(List<ByteString> keys);

    /** Writes all the values if no key has changed since the time. Gives false if it wrote none. */
    CompletableFuture<Boolean> replace(List<ByteString> keys, List<ByteString> values, long time);
}
