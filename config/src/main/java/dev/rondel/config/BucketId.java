package dev.rondel.config;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** A bucket: its type's name and its own. */
public record BucketId(Bytes type, Bytes name) implements Comparable<BucketId> {
    /** The type of a bucket whose client names none. */
    public static final Bytes DEFAULT_TYPE = Bytes.utf8("default");

    public static BucketId of(String type, String name) {
        return new BucketId(Bytes.utf8(type), Bytes.utf8(name));
    }

    public static BucketId decode(Decoder in) {
        return new BucketId(in.bytes(), in.bytes());
    }

    public void encode(Encoder out) {
        out.bytes(type).bytes(name);
    }

    public boolean hasDefaultType() {
        return type.equals(DEFAULT_TYPE);
    }

    @Override
    public int compareTo(BucketId other) {
        int byType = type.compareTo(other.type);
        return byType != 0 ? byType : name.compareTo(other.name);
    }

    @Override
    public String toString() {
        return type + "/" + name;
    }
}
