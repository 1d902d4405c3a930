package dev.rondel.server.backup;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * A run of frames in the file of one backup.
 *
 * @param checksum over those of its frames, so that the file of another backup cannot pass for the right one
 */
record Extent(int backup, long start, long end, long checksum) {
    static Extent decode(Decoder in) {
        return new Extent(in.smallVarint(), in.varint(), in.varint(), in.fixed64());
    }

    void encode(Encoder out) {
        out.varint(backup).varint(start).varint(end).fixed64(checksum);
    }

    /** With one more frame. */
    Extent plus(int frameBytes, int crc) {
        return new Extent(backup, start, end + frameBytes, 31 * checksum + crc);
    }
}
