package dev.rondel.vnode.query;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Encoder;

/**
 * What the row of a key name holds: no bytes at all, for a value with no terms and no dispute.
 *
 * @param stamp a term's row counts only if it holds this. The store may drop a damaged value and leave its rows; the
 *     key's next value takes a new stamp, which voids them without an insert having to look for any.
 * @param isDisputed see {@link Footprint}
 */
record KeyRow(Bytes stamp, boolean isDisputed) {
    static KeyRow decode(Bytes stored) {
        return stored.isEmpty() ? new KeyRow(stored, false) : new KeyRow(stored.from(1), stored.at(0) != 0);
    }

    Bytes encode() {
        if (stamp.isEmpty() && !isDisputed) return Bytes.EMPTY;
        return new Encoder().bool(isDisputed).raw(stamp).toBytes();
    }
}
