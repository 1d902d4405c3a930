package dev.rondel.ring;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * What a node tells the log about itself.
 *
 * @param rack empty if none is set
 * @param dataId names the node's store, so one that lost data has a new one; 0 until it is known
 * @param transferLimit as configured
 */
public record Profile(String rack, long dataId, int transferLimit) {
    static final Profile UNKNOWN = new Profile("", 0, 0);

    static Profile decode(Decoder in) {
        return new Profile(in.text(), in.fixed64(), in.smallVarint());
    }

    void encode(Encoder out) {
        out.text(rack).fixed64(dataId).varint(transferLimit);
    }

    boolean namesOtherDataThan(long id) {
        return dataId != 0 && dataId != id;
    }
}
