package dev.rondel.client;

import com.google.protobuf.ByteString;
import dev.rondel.pb.RpbContent;
import dev.rondel.pb.RpbPair;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** One value of an object, with its metadata and index entries. Immutable; {@code message} has every field. */
public record Content(RpbContent message) {
    public static Content of(byte[] value) {
        return of(ByteString.copyFrom(value));
    }

    public static Content of(ByteString value) {
        return new Content(RpbContent.newBuilder().setValue(value).build()).withContentType("application/octet-stream");
    }

    public static Content text(String value) {
        return of(ByteString.copyFromUtf8(value)).withContentType("text/plain");
    }

    public static Content json(String value) {
        return text(value).withContentType("application/json");
    }

    public ByteString bytes() {
        return message.getValue();
    }

    /** The value as UTF-8. */
    public String text() {
        return bytes().toStringUtf8();
    }

    /** Empty if there is none. */
    public String contentType() {
        return message.getContentType().toStringUtf8();
    }

    /** By the clock of the node that took the write. */
    public Instant lastModified() {
        return Instant.ofEpochSecond(Integer.toUnsignedLong(message.getLastMod()), message.getLastModUsecs() * 1000L);
    }

    public Map<String, String> metadata() {
        Map<String, String> metadata = new LinkedHashMap<>();
        for (RpbPair pair : message.getUsermetaList())
            metadata.put(pair.getKey().toStringUtf8(), pair.getValue().toStringUtf8());
        return Collections.unmodifiableMap(metadata);
    }

    /** The terms under each index's name. */
    public Map<String, List<String>> indexes() {
        return message.getIndexesList().stream()
                .collect(Collectors.groupingBy(
                        pair -> pair.getKey().toStringUtf8(),
                        TreeMap::new,
                        Collectors.mapping(pair -> pair.getValue().toStringUtf8(), Collectors.toList())));
    }

    /** Another value with the same metadata and index entries. */
    public Content withValue(ByteString value) {
        return new Content(message.toBuilder().setValue(value).build());
    }

    public Content withText(String value) {
        return withValue(ByteString.copyFromUtf8(value));
    }

    public Content withContentType(String type) {
        return new Content(message.toBuilder()
                .setContentType(ByteString.copyFromUtf8(type))
                .build());
    }

    /** Sets one entry of the metadata. */
    public Content withMetadata(String name, String value) {
        return new Content(message.toBuilder()
                .clearUsermeta()
                .addAllUsermeta(without(name, message.getUsermetaList()))
                .addUsermeta(pair(name, value))
                .build());
    }

    /** Adds a term to an index, whose name ends in {@code _bin}, or in {@code _int} for a number. */
    public Content withIndex(String index, String term) {
        return new Content(message.toBuilder().addIndexes(pair(index, term)).build());
    }

    public Content withIndex(String index, long term) {
        return withIndex(index, Long.toString(term));
    }

    /** Drops all the terms of an index. */
    public Content withoutIndex(String index) {
        return new Content(message.toBuilder()
                .clearIndexes()
                .addAllIndexes(without(index, message.getIndexesList()))
                .build());
    }

    @Override
    public String toString() {
        return "%d bytes of %s".formatted(bytes().size(), contentType());
    }

    String sha256() {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            digest.update(bytes().asReadOnlyByteBuffer());
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    private static List<RpbPair> without(String name, List<RpbPair> pairs) {
        return pairs.stream()
                .filter(pair -> !pair.getKey().toStringUtf8().equals(name))
                .toList();
    }

    private static RpbPair pair(String name, String value) {
        return RpbPair.newBuilder()
                .setKey(ByteString.copyFromUtf8(name))
                .setValue(ByteString.copyFromUtf8(value))
                .build();
    }
}
