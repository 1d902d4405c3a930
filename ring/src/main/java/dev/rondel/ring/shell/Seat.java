package dev.rondel.ring.shell;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * A node's place in an Akka cluster.
 *
 * @param port where its actor system listens, on the node's host
 * @param uid tells that actor system from the node's earlier ones
 * @param foundedMicros when the Akka cluster was founded, which is also what names it
 */
record Seat(int port, long uid, long foundedMicros) {
    static Seat decode(Decoder in) {
        return new Seat(in.smallVarint(), in.fixed64(), in.fixed64());
    }

    void encode(Encoder out) {
        out.varint(port).fixed64(uid).fixed64(foundedMicros);
    }
}
