package dev.rondel.tools.bench;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** What the data type workloads need of a store. An absent key reads as zero or empty. */
public interface DataTypeStore {
    CompletableFuture<?> increment(ByteString counter);

    CompletableFuture<Long> count(ByteString counter);

    CompletableFuture<?> add(ByteString set, ByteString member);

    CompletableFuture<List<ByteString>> members(ByteString set);

    CompletableFuture<?> incrementField(ByteString map, ByteString field);

    CompletableFuture<Map<ByteString, Long>> fieldCounts(ByteString map);
}
