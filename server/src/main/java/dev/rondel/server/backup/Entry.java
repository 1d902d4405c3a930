package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** A line of a backup's index: where one copy of a value is, or one chunk of transactional records. */
record Entry(Name name, Extent extent) {
    /** A value's key and the hash of the copy; or a chunk's digest, and 0. */
    record Name(Bytes key, long hash) implements Comparable<Name> {
        static Name decode(Decoder in) {
            return new Name(in.bytes(), in.fixed64());
        }

        void encode(Encoder out) {
            out.bytes(key).fixed64(hash);
        }

        @Override
        public int compareTo(Name other) {
            int order = key.compareTo(other.key);
            return order != 0 ? order : Long.compare(hash, other.hash);
        }
    }

    static Entry decode(Decoder in) {
        return new Entry(Name.decode(in), Extent.decode(in));
    }

    void encode(Encoder out) {
        name.encode(out);
        extent.encode(out);
    }
}
