package dev.rondel.lab.formats;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.rows.Cursor;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.shell.Actors;
import dev.rondel.ring.shell.NettyLoop;
import dev.rondel.ring.shell.PersistentJournal;
import dev.rondel.storage.Batch;
import dev.rondel.storage.LogStore;
import dev.rondel.storage.MemoryStore;
import dev.rondel.storage.StoreOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** All that one node keeps, in memory: its store and the events of its journal. */
public record NodeImage(NodeId id, MemoryStore store, List<Bytes> journal) {
    private static final Bytes PAST_ALL_ROWS = Bytes.EMPTY.append(0xff);

    /** Small segments spare each opening from filling a large one with zeroes. */
    private static final StoreOptions SMALL = new StoreOptions(StoreOptions.Sync.ALWAYS, Duration.ZERO, 64 << 10);

    public static NodeImage empty(String name) {
        return new NodeImage(NodeId.parse(name), new MemoryStore(), new ArrayList<>());
    }

    /** Opens a data directory as a starting node does, and fails if any of it is found damaged. */
    static NodeImage read(NodeId id, Path data) throws IOException {
        return new NodeImage(id, readStore(data), new ArrayList<>(readJournal(data)));
    }

    static MemoryStore readStore(Path data) throws IOException {
        Batch all = new Batch();
        // Nothing is written, so no callback is needed, and this thread can stand in for the loop.
        try (LogStore store = LogStore.open(data, SMALL, callback -> {});
                Cursor rows = store.scan(Bytes.EMPTY, PAST_ALL_ROWS, false)) {
            while (rows.next()) all.putRow(rows.key(), rows.value());
            for (int space = 0; space < VirtualCluster.RING_SIZE; space++) {
                int partition = space;
                store.forEachObject(
                        partition, (key, hash) -> all.put(partition, key, store.get(partition, key), hash, false));
            }
            if (store.damageCount() > 0) throw new AssertionError(data + " was found damaged");
        }
        MemoryStore copy = new MemoryStore();
        copy.write(all);
        return copy.copy();
    }

    static List<Bytes> readJournal(Path data) throws IOException {
        try (NettyLoop loop = new NettyLoop();
                Actors actors = new Actors(loop, data.resolve("metadata/journal"))) {
            return new PersistentJournal(actors).recovered();
        }
    }

    public NodeImage copy() {
        return new NodeImage(id, store.copy(), new ArrayList<>(journal));
    }
}
