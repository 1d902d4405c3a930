package dev.rondel.ring;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * What a node has yet to send, as it tells its peers.
 *
 * @param partitionsToScan those it has not yet searched for keys that must move
 * @param ownership how many nodes it has transfers for
 * @param hinted how many other nodes it holds hints for
 */
public record Backlog(int partitionsToScan, int ownership, int hinted) {
    public static final Backlog NONE = new Backlog(0, 0, 0);

    static Backlog decode(Decoder in) {
        return new Backlog(in.smallVarint(), in.smallVarint(), in.smallVarint());
    }

    void encode(Encoder out) {
        out.varint(partitionsToScan).varint(ownership).varint(hinted);
    }
}
