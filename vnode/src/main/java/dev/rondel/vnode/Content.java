package dev.rondel.vnode;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One sibling's value and metadata. Absent metadata is null, which clients can tell from empty. */
public record Content(
        Bytes value,
        @Nullable Bytes contentType,
        @Nullable Bytes charset,
        @Nullable Bytes contentEncoding,
        List<Link> links,
        List<Pair> userMeta,
        List<Pair> indexes,
        boolean deleted,
        long modifiedMicros) {
    private static final int USUAL_METADATA_BYTES = 64;

    public record Link(Bytes bucket, Bytes key, Bytes tag) {}

    public record Pair(Bytes key, Bytes value) {}

    public static Content tombstone(long modifiedMicros) {
        return new Content(Bytes.EMPTY, null, null, null, List.of(), List.of(), List.of(), true, modifiedMicros);
    }

    public Content modifiedAt(long micros) {
        return new Content(value, contentType, charset, contentEncoding, links, userMeta, indexes, deleted, micros);
    }

    public Bytes encode() {
        return new Encoder(value.length() + USUAL_METADATA_BYTES)
                .bytes(value)
                .optionalBytes(contentType)
                .optionalBytes(charset)
                .optionalBytes(contentEncoding)
                .list(
                        links,
                        (link, out) -> out.bytes(link.bucket).bytes(link.key).bytes(link.tag))
                .list(userMeta, Content::encodePair)
                .list(indexes, Content::encodePair)
                .bool(deleted)
                .varint(modifiedMicros)
                .toBytes();
    }

    public static Content decode(Bytes encoded) {
        Decoder in = new Decoder(encoded);
        return new Content(
                in.bytes(),
                in.optionalBytes(),
                in.optionalBytes(),
                in.optionalBytes(),
                in.list(i -> new Link(i.bytes(), i.bytes(), i.bytes())),
                in.list(Content::decodePair),
                in.list(Content::decodePair),
                in.bool(),
                in.varint());
    }

    private static void encodePair(Pair pair, Encoder out) {
        out.bytes(pair.key).bytes(pair.value);
    }

    private static Pair decodePair(Decoder in) {
        return new Pair(in.bytes(), in.bytes());
    }
}
