package dev.rondel.server.admin;

import dev.rondel.server.backup.Steward;
import dev.rondel.storage.LogStore;
import dev.rondel.storage.StoreStatistics;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** What an operator can ask of a node's data. */
public record Maintenance(Steward steward, LogStore store, Executor loop) {
    public Map<String, Long> statistics() {
        StoreStatistics now = store.statistics();
        return Map.of(
                "storage_bytes_appended", now.bytesAppended(),
                "storage_live_bytes", now.liveBytes(),
                "storage_disk_bytes", now.diskBytes(),
                "storage_fsyncs", now.fsyncs(),
                "storage_damage", now.damageCount());
    }

    void compact(Consumer<Result> done) {
        var _ = store.compactNow()
                .whenCompleteAsync(
                        (_, failure) -> done.accept(
                                failure == null
                                        ? Result.message("Compaction is complete")
                                        : Result.error("compaction failed: " + failure.getMessage())),
                        loop);
    }
}
