package dev.rondel.client;

import com.google.protobuf.ByteString;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Turns the members of a set into bytes and back. Equal members must give equal bytes. */
public record Codec<T>(Function<T, ByteString> encoder, Function<ByteString, T> decoder) {
    public static final Codec<String> TEXT = new Codec<>(ByteString::copyFromUtf8, ByteString::toStringUtf8);
    public static final Codec<ByteString> BYTES = new Codec<>(Function.identity(), Function.identity());

    List<ByteString> encode(Collection<? extends T> members) {
        return members.stream().map(encoder).toList();
    }

    List<T> decode(List<ByteString> members) {
        return members.stream().map(decoder).toList();
    }

    /** Keeps the order. */
    Set<T> decodeSet(List<ByteString> members) {
        return Collections.unmodifiableSet(new LinkedHashSet<>(decode(members)));
    }
}
