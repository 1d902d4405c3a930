package dev.rondel.storage;

import static java.util.Objects.requireNonNull;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.MalformedException;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where each object lies in the log. It also keeps each segment's count of live bytes. */
final class KeyDirectory implements AutoCloseable {
    private static final int MAX_SHORT_KEY_BYTES = 1024;
    private static final int SHORT_CHUNK_BYTES = 8;
    private static final int LONG_CHUNK_BYTES = 128;

    /** Two tables for each space, made on first use: one for short keys and one for long. */
    private final @Nullable KeyTable[] tables = new KeyTable[2 * LogFormat.SPACES];

    private final Segments segments;

    /** It holds only keys that their tables hold too, and overrides their locations there. */
    private final HotKeys hot = new HotKeys(this::writeBack);

    /** While this is set the tables are being walked, and so must take no write-back. */
    private boolean isListing;

    KeyDirectory(Segments segments) {
        this.segments = segments;
        KeyTable.warmUp();
    }

    @Nullable
    Location get(int space, Bytes key) {
        Location location = hot.get(space, key);
        if (location != null) return location;
        location = listed(space, key);
        if (location != null && !isListing) hot.add(space, key, location);
        return location;
    }

    /** As {@link #get}, for a pass over many keys, which would displace the hot ones. */
    @Nullable
    Location peek(int space, Bytes key) {
        Location location = hot.get(space, key);
        return location != null ? location : listed(space, key);
    }

    private @Nullable Location listed(int space, Bytes key) {
        KeyTable table = tables[index(space, key)];
        return decode(table == null ? null : table.get(key));
    }

    void put(int space, Bytes key, Location location) {
        Location replaced = hot.replace(space, key, location);
        release(replaced != null ? replaced : decode(table(space, key).put(key, location.encode())));
        segments.get(location.segment()).liveBytes.addAndGet(location.bytes());
    }

    void remove(int space, Bytes key) {
        KeyTable table = tables[index(space, key)];
        if (table == null) return;
        Location latest = hot.replace(space, key, null);
        Location listed = decode(table.remove(key));
        release(latest != null ? latest : listed);
    }

    private void writeBack(Hint moved) {
        table(moved.space(), moved.key())
                .put(moved.key(), requireNonNull(moved.location()).encode());
    }

    private KeyTable table(int space, Bytes key) {
        int index = index(space, key);
        KeyTable table = tables[index];
        if (table == null) {
            table = new KeyTable(index % 2 == 0 ? SHORT_CHUNK_BYTES : LONG_CHUNK_BYTES);
            tables[index] = table;
        }
        return table;
    }

    void apply(Hint hint) {
        if (hint.location() == null) remove(hint.space(), hint.key());
        else put(hint.space(), hint.key(), hint.location());
    }

    /**
     * Applies a segment's hints, on all cores: spaces share nothing but their segments' atomic counts, as long as
     * no key has been looked up and so become hot.
     *
     * @param growth the size of all hints over that of those so far
     */
    void applyAll(List<Hint> hints, double growth) {
        hints.stream().collect(Collectors.groupingBy(Hint::space)).entrySet().parallelStream()
                .forEach(space -> {
                    KeyTable table = tables[2 * space.getKey()];
                    if (table != null) table.expectGrowth(growth);
                    space.getValue().forEach(this::apply);
                    if (table != null) table.expectGrowth(1);
                });
    }

    void forEach(int space, BiConsumer<Bytes, Location> visitor) {
        isListing = true;
        try {
            for (int index = 2 * space; index < 2 * space + 2; index++) {
                KeyTable table = tables[index];
                if (table == null) continue;
                table.forEach((key, listed) -> {
                    Location latest = hot.get(space, key);
                    visitor.accept(key, latest != null ? latest : Location.of(listed));
                });
            }
        } finally {
            isListing = false;
        }
    }

    List<Hint> select(int space, Predicate<Location> wanted) {
        List<Hint> found = new ArrayList<>();
        forEach(space, (key, location) -> {
            if (wanted.test(location)) found.add(new Hint(space, key, location));
        });
        return found;
    }

    /** Frees the memory of spaces that have been emptied. */
    void trim() {
        for (int index = 0; index < tables.length; index++) {
            KeyTable table = tables[index];
            if (table != null && table.isEmpty()) {
                table.close();
                tables[index] = null;
            }
        }
    }

    void save(Path path, long logEnd) throws IOException {
        CheckedFile.write(path, out -> {
            out.writeLong(logEnd);
            try {
                for (int space = 0; space < LogFormat.SPACES; space++) save(space, out);
            } catch (UncheckedIOException e) {
                throw new IOException("cannot write " + path, e);
            }
            Hint.writeEnd(out);
        });
    }

    private void save(int space, DataOutputStream out) {
        forEach(space, (key, location) -> {
            try {
                new Hint(space, key, location).write(out);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Loads what {@link #save} wrote, if it is intact and the log ended at this address then. */
    boolean load(Path path, long logEnd) throws IOException {
        return Boolean.TRUE.equals(CheckedFile.read(path, in -> {
            if (in.readLong() != logEnd) return false;
            Hint.readAll(in, hint -> {
                if (hint.location() == null || !segments.contain(hint.location()))
                    throw new MalformedException("an entry lies outside the log");
                apply(hint);
            });
            return true;
        }));
    }

    private static @Nullable Location decode(byte @Nullable [] location) {
        return location == null ? null : Location.of(location);
    }

    private void release(@Nullable Location replaced) {
        if (replaced != null) segments.get(replaced.segment()).liveBytes.addAndGet(-replaced.bytes());
    }

    private static int index(int space, Bytes key) {
        return 2 * space + (key.length() > MAX_SHORT_KEY_BYTES ? 1 : 0);
    }

    @Override
    public void close() {
        for (KeyTable table : tables) if (table != null) table.close();
    }
}
