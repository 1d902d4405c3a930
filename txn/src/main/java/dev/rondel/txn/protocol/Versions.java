package dev.rondel.txn.protocol;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.storage.Store;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** This node's committed versions. The newest of each recently used key is also kept in memory. */
final class Versions {
    private static final long CACHE_BYTES = 16 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 200;

    private final Store store;
    private final Map<Bytes, Version> newest = new LinkedHashMap<>(16, 0.75f, true);
    private long cachedBytes;

    Versions(Store store) {
        this.store = store;
    }

    Version newest(Bytes address) {
        Version version = newest.get(address);
        if (version != null) return version;
        version = stored(address, Long.MAX_VALUE);
        cache(address, version);
        return version;
    }

    /** The time of some commit of the key, or 0: the newest that is known without reading the disk. */
    long knownTime(Bytes address) {
        return newest.getOrDefault(address, Version.NONE).time();
    }

    /** The newest version at or before the time. */
    Version at(Bytes address, long time) {
        Version version = newest(address);
        return version.time() <= time ? version : stored(address, time);
    }

    void add(Bytes address, Version version, Edit edit) {
        edit.put(Table.VERSIONS, Version.position(address, version.time()), version.value());
        edit.then(() -> {
            Version cached = newest.get(address);
            if (cached != null && cached.time() < version.time()) cache(address, version);
        });
    }

    /** For when rows have gone other than by collection. */
    void clearCache() {
        newest.clear();
        cachedBytes = 0;
    }

    private Version stored(Bytes address, long time) {
        Bytes from = Table.VERSIONS.row(Version.position(address, time));
        try (Cursor rows = store.scan(from, Table.VERSIONS.row(address.prefixEnd()), false)) {
            return rows.next() ? new Version(Version.timeOf(rows.key()), rows.value()) : Version.NONE;
        }
    }

    private void cache(Bytes address, Version version) {
        Version old = newest.put(
                address.compact(), new Version(version.time(), version.value().compact()));
        cachedBytes += weight(address, version) - (old == null ? 0 : weight(address, old));
        if (cachedBytes <= CACHE_BYTES) return;
        Iterator<Map.Entry<Bytes, Version>> eldest = newest.entrySet().iterator();
        while (cachedBytes > CACHE_BYTES) {
            Map.Entry<Bytes, Version> entry = eldest.next();
            cachedBytes -= weight(entry.getKey(), entry.getValue());
            eldest.remove();
        }
    }

    private static long weight(Bytes address, Version version) {
        return (long) ENTRY_OVERHEAD_BYTES + address.length() + version.value().length();
    }
}
