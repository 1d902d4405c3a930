package dev.rondel.vnode.query;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import dev.rondel.ring.NodeId;
import dev.rondel.ring.Ring;
import dev.rondel.vnode.local.ValueId;
import java.util.BitSet;

/**
 * A share of any bucket's keys: of those in some partitions, the ones whose hash leaves a given remainder. Which keys
 * these are never changes, so a slice outlives any change of the ring.
 *
 * @param node where it is best read
 */
public record Slice(NodeId node, BitSet partitions, int part, int parts) {
    private static final int FORMAT = 1;

    /** Throws {@link MalformedException} unless {@link #toBytes} wrote the context. */
    public static Slice of(Bytes context) {
        Decoder in = new Decoder(context);
        if (in.u8() != FORMAT) throw new MalformedException("its format is unknown");
        Slice slice =
                new Slice(NodeId.decode(in), BitSet.valueOf(in.bytes().asBuffer()), in.smallVarint(), in.smallVarint());
        if (slice.part >= slice.parts || slice.partitions.isEmpty() || in.hasMore())
            throw new MalformedException("it names no slice");
        return slice;
    }

    public Bytes toBytes() {
        Encoder out = new Encoder().u8(FORMAT);
        node.encode(out);
        return out.bytes(Bytes.wrap(partitions.toByteArray()))
                .varint(part)
                .varint(parts)
                .toBytes();
    }

    public String describe() {
        String whole = "partitions " + partitions;
        return parts == 1 ? whole : "part %d of %d of %s".formatted(part + 1, parts, whole);
    }

    /** The key is a {@link ValueId#key}. */
    boolean holds(Bytes key, Ring ring) {
        return partitions.get(ring.partitionOf(key)) && Math.floorMod(key.hash64(), parts) == part;
    }
}
