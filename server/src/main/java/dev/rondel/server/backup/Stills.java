package dev.rondel.server.backup;

import static java.util.Objects.requireNonNull;

import dev.rondel.ring.Loop;
import dev.rondel.storage.Store;
import dev.rondel.vnode.local.LocalValue;
import dev.rondel.vnode.protocol.FailedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** For each backup under way, this node's shards of one hashed value as they stood at one moment. */
final class Stills {
    private static final long IDLE_MILLIS = 600_000;
    private static final int MAX_BACKUPS = 64;

    record Still(List<LocalValue> shards, Store.Snapshot rows) {}

    private record Kept(Still still, long expiresAt) {}

    private final Loop loop;
    private final Map<Long, Kept> byBackup = new HashMap<>();

    Stills(Loop loop) {
        this.loop = loop;
    }

    /** Takes the place of the backup's last. */
    void keep(long backup, Still still) {
        if (byBackup.containsKey(backup)) take(backup).rows.close();
        if (byBackup.size() == MAX_BACKUPS) {
            still.rows.close();
            throw FailedException.unavailable("more than %d backups are under way".formatted(MAX_BACKUPS));
        }
        byBackup.put(backup, new Kept(still, loop.nowMillis() + IDLE_MILLIS));
    }

    /** The caller must close its rows. */
    Still take(long backup) {
        Kept kept = byBackup.remove(backup);
        if (kept == null) throw FailedException.unavailable("the backup was idle for too long, or the node restarted");
        return kept.still;
    }

    void renew(long backup) {
        keep(backup, take(backup));
    }

    void closeIdle() {
        for (long backup : List.copyOf(byBackup.keySet())) {
            if (requireNonNull(byBackup.get(backup)).expiresAt <= loop.nowMillis())
                take(backup).rows.close();
        }
    }
}
