package dev.rondel.storage;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.MalformedException;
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
            int keyBytes = in.readInt();
            if (!LogFormat.isKey(space, keyBytes)) throw new MalformedException("a key is out of range");
            Bytes key = Bytes.wrap(take(in, keyBytes));
            Location location = in.readBoolean() ? Location.of(take(in, Location.BYTES)) : null;
            if (location != null && !location.couldHold(key))
                throw new MalformedException("a location is out of range");
            visitor.accept(new Hint(space, key, location));
        }
    }

    private static byte[] take(DataInputStream in, int count) throws IOException {
        byte[] bytes = new byte[count];
        in.readFully(bytes);
        return bytes;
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
