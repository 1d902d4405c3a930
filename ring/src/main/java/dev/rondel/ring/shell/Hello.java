package dev.rondel.ring.shell;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.NodeId;
import org.jspecify.annotations.Nullable;

/**
 * The first frame that each end of a link sends, and sends again when its seat changes.
 *
 * @param incarnation drawn at each start, to tell a restarted node from one that dialled twice
 * @param seat the sender's place in Akka Cluster, if it has one
 */
record Hello(
        NodeId from, NodeId to, long incarnation, @Nullable Seat seat) {
    private static final Bytes MAGIC = Bytes.utf8("rondel-link");
    private static final int VERSION = 2;

    static Hello decode(Bytes frame) {
        if (!frame.startsWith(MAGIC)) throw new MalformedException("it is not a Rondel node");
        Decoder in = new Decoder(frame.from(MAGIC.length()));
        int version = in.u8();
        if (version != VERSION) {
            throw new MalformedException("it speaks link version %d, and this node %d".formatted(version, VERSION));
        }
        return new Hello(nodeId(in), nodeId(in), in.fixed64(), in.bool() ? Seat.decode(in) : null);
    }

    Bytes encode() {
        Encoder out = new Encoder().raw(MAGIC).u8(VERSION);
        out.text(from.toString()).text(to.toString()).fixed64(incarnation).bool(seat != null);
        if (seat != null) seat.encode(out);
        return out.toBytes();
    }

    private static NodeId nodeId(Decoder in) {
        try {
            return NodeId.parse(in.text());
        } catch (IllegalArgumentException garbled) {
            throw new MalformedException("it sent a garbled node name");
        }
    }
}
