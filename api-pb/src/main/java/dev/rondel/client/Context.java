package dev.rondel.client;

import com.google.protobuf.ByteString;
import java.util.Base64;

/** Names the updates of one key that a read saw or a write made: an object's vclock, or a data type's context. */
public record Context(ByteString bytes) {
    /** Has seen nothing. */
    public static final Context NONE = new Context(ByteString.EMPTY);

    public boolean isEmpty() {
        return bytes.isEmpty();
    }

    /** Reads what {@link #toString} wrote. */
    public static Context parse(String base64) {
        return new Context(ByteString.copyFrom(Base64.getDecoder().decode(base64)));
    }

    /** In base64, as HTTP shows it. */
    @Override
    public String toString() {
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
}
