package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Encoder;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The {@link Entry}s of the part of a backup that is being written, which may point into earlier backups. */
final class Index {
    private final Shelf shelf;
    private final BackupWriter writer;
    private final Map<Entry.Name, Extent> earlier = new HashMap<>();
    private final NavigableMap<Entry.Name, Extent> entries = new TreeMap<>();

    Index(Shelf shelf, BackupWriter writer) {
        this.shelf = shelf;
        this.writer = writer;
    }

    /** Reads the previous backup's index of this part. If that is damaged, all of the part is copied afresh. */
    void recall(Extent earlierIndex) {
        try {
            shelf.entries(earlierIndex, entry -> earlier.put(entry.name(), entry.extent()));
        } catch (IOException _) {
            earlier.clear();
        }
    }

    boolean lists(Entry.Name name) {
        return entries.containsKey(name);
    }

    /** Whether the copy is listed, after listing the previous backup's if that is intact. */
    boolean holds(Entry.Name name) {
        if (lists(name)) return true;
        Extent extent = earlier.remove(name);
        if (extent == null) return false;
        try {
            shelf.check(extent);
        } catch (IOException _) {
            return false;
        }
        add(name, extent);
        return true;
    }

    void add(Entry.Name name, Extent extent) {
        entries.put(name, extent);
    }

    long keyCount() {
        return entries.keySet().stream().map(Entry.Name::key).distinct().count();
    }

    /** Appends the entries to the backup, says where they are, and starts on the next part. */
    Extent write() throws IOException {
        Encoder frame = new Encoder();
        for (Map.Entry<Entry.Name, Extent> line : entries.entrySet()) {
            new Entry(line.getKey(), line.getValue()).encode(frame);
            if (frame.size() < Page.BYTES) continue;
            writer.append(frame.toBytes());
            frame = new Encoder();
        }
        writer.append(frame.toBytes());
        entries.clear();
        earlier.clear();
        return writer.cut();
    }
}
