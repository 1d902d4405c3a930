package dev.rondel.storage;

import dev.rondel.crdt.codec.MalformedException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the log is known to have held, so that a lost or shortened segment is told from a compacted one.
 *
 * @param rowsFloor rows that reflect less of the log than this address cannot be brought level by replaying it
 * @param lengths the synced length of each segment; segments begun since are not listed
 */
record Manifest(long rowsFloor, NavigableMap<Integer, Integer> lengths) {
    static @Nullable Manifest read(Path path) throws IOException {
        return CheckedFile.read(path, in -> {
            Manifest manifest = new Manifest(in.readLong(), new TreeMap<>());
            for (int left = in.readInt(); left > 0; left--) {
                int id = in.readInt();
                int length = in.readInt();
                if (id < 1 || length < 0) throw new MalformedException("a segment is out of range");
                manifest.lengths.put(id, length);
            }
            return manifest;
        });
    }

    void write(Path path) throws IOException {
        CheckedFile.write(path, out -> {
            out.writeLong(rowsFloor);
            out.writeInt(lengths.size());
            for (Map.Entry<Integer, Integer> segment : lengths.entrySet()) {
                out.writeInt(segment.getKey());
                out.writeInt(segment.getValue());
            }
        });
    }
}
