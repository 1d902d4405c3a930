package dev.rondel.storage;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** The log's files, oldest first, and the manifest that lists them. Any thread may use it. */
final class Segments implements Closeable {
    /** This many of the newest were written lately, and so are likely to be in the page cache. */
    private static final int MAPPED_SEGMENTS = 16;

    /** Past this, the copy costs far more than a system call. */
    private static final int MAX_MAPPED_READ_BYTES = 64 << 10;

    private final Layout layout;
    private final NavigableMap<Integer, Segment> byId = new ConcurrentSkipListMap<>();

    /** A shortcut past the map, which a write would search three times. Threads may race here, and only miss. */
    private final @Nullable Segment[] lately = new Segment[4 * MAPPED_SEGMENTS];

    private long rowsFloor;

    Segments(Layout layout) {
        this.layout = layout;
    }

    Segment add(int id) {
        Segment segment = new Segment(id, layout.segment(id));
        byId.put(id, segment);
        return segment;
    }

    Segment get(int id) {
        Segment segment = lately[id % lately.length];
        if (segment == null || segment.id != id) {
            segment = requireNonNull(byId.get(id));
            lately[id % lately.length] = segment;
        }
        return segment;
    }

    /** For the loop: the object's value, or null if it is damaged. */
    @Nullable
    Bytes read(Bytes key, Location location, int newestId) {
        Segment segment = get(location.segment());
        boolean isMapped = segment.id > newestId - MAPPED_SEGMENTS && location.bytes() <= MAX_MAPPED_READ_BYTES;
        return isMapped ? segment.readMapped(key, location) : segment.read(key, location);
    }

    /** Frees the mappings that the loop stopped using when it began this segment. */
    void unmapOld(int newestId) {
        byId.headMap(newestId - MAPPED_SEGMENTS, true).values().forEach(Segment::unmap);
    }

    boolean contain(Location location) {
        Segment segment = byId.get(location.segment());
        return segment != null && location.endsBy(segment.end());
    }

    Collection<Segment> all() {
        return byId.values();
    }

    List<Segment> before(int id) {
        return List.copyOf(byId.headMap(id).values());
    }

    boolean holds(Segment segment) {
        return byId.containsKey(segment.id);
    }

    boolean isOldest(Segment segment) {
        return byId.firstKey() == segment.id;
    }

    /** The number of the newest segment, or 0 if there is none. */
    int lastId() {
        return byId.isEmpty() ? 0 : byId.lastKey();
    }

    synchronized long rowsFloor() {
        return rowsFloor;
    }

    synchronized void raiseRowsFloor(long address) {
        rowsFloor = Math.max(rowsFloor, address);
    }

    synchronized void saveManifest() throws IOException {
        saveManifestWithout(0);
    }

    /** Gives up a segment that nothing points to any more. */
    synchronized void retire(Segment segment, SpaceKeeper space) throws IOException {
        saveManifestWithout(segment.id);
        byId.remove(segment.id);
        segment.close();
        if (Files.exists(segment.path)) {
            if (segment.damaged) layout.setAside(segment.path);
            else space.offer(segment.path);
        }
        deleteFiles(segment.id);
    }

    void deleteFiles(int id) throws IOException {
        Files.deleteIfExists(layout.hints(id));
        Files.deleteIfExists(layout.segment(id));
        Disk.syncName(layout.segment(id));
    }

    private void saveManifestWithout(int omittedId) throws IOException {
        NavigableMap<Integer, Integer> lengths = new TreeMap<>();
        for (Segment segment : all()) {
            if (segment.id != omittedId && segment.length > 0) lengths.put(segment.id, segment.length);
        }
        new Manifest(rowsFloor, lengths).write(layout.manifest());
    }

    @Override
    public void close() throws IOException {
        for (Segment segment : all()) segment.close();
    }
}
