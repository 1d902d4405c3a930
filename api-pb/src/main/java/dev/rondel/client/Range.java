package dev.rondel.client;

import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

/** A span of members, field names or keys in bytewise order. Both ends are included, and a null end is open. */
public record Range(@Nullable ByteString start, @Nullable ByteString end) {
    public static final Range ALL = new Range(null, null);

    public static Range between(String start, String end) {
        return new Range(ByteString.copyFromUtf8(start), ByteString.copyFromUtf8(end));
    }

    public static Range from(String start) {
        return new Range(ByteString.copyFromUtf8(start), null);
    }

    public static Range upTo(String end) {
        return new Range(null, ByteString.copyFromUtf8(end));
    }
}
