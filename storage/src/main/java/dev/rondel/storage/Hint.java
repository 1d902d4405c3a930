package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An object's entry without its value or, if there is no location, a removal marker. */
record Hint(int space, Bytes key, @Nullable Location location) {
    private static final int END = -1;

    /** Reads hints up to the mark that {@link #writeEnd} left. */
    static void readAll(DataInputStream in, Consumer<Hint> visitor) throws IOException {
        for (int space = in.readShort(); space != END; space = in.readShort()) {
            Bytes key = Bytes.wrap(in.readNBytes(in.readInt()));
            visitor.accept(new Hint(space, key, in.readBoolean() ? Location.of(in.readNBytes(Location.BYTES)) : null));
        }
    }

    static void writeEnd(DataOutputStream out) throws IOException {
        out.writeShort(END);
    }

    void write(DataOutputStream out) throws IOException {
        out.writeShort(space);
        out.writeInt(key.length());
        out.write(key.toArray());
        out.writeBoolean(location != null);
        if (location != null) out.write(location.encode());
    }

    /** The size of the entry in the log. */
    long logBytes() {
        return location == null ? LogFormat.entryBytes(LogFormat.REMOVAL, key.length(), 0) : location.bytes();
    }
}
