package dev.rondel.ring;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import dev.rondel.crdt.codec.MalformedException;
import java.util.List;

/** The forms of the log's entries. The first founds the cluster, and each later one holds a {@link Change}. */
final class Entries {
    private Entries() {}

    static Bytes founding(long clusterId, NodeId founder, long incarnation, int ringSize) {
        Encoder out = new Encoder().fixed64(clusterId);
        founder.encode(out);
        return out.fixed64(incarnation).varint(ringSize).toBytes();
    }

    /** The nonce lets a proposer tell its own entry from an equal change that raced it. */
    static Bytes of(long nonce, Change change) {
        Encoder out = new Encoder().fixed64(nonce);
        change.encode(out);
        return out.toBytes();
    }

    static ClusterState apply(ClusterState state, Bytes entry) {
        return state.after(changeIn(entry));
    }

    static Change changeIn(Bytes entry) {
        return Change.decode(new Decoder(entry.from(Long.BYTES)));
    }

    static ClusterState fold(List<Bytes> entries) {
        if (entries.isEmpty()) throw new MalformedException("a log has no entries");
        Decoder in = new Decoder(entries.getFirst());
        long clusterId = in.fixed64();
        Member founder = new Member(NodeId.decode(in), in.fixed64(), Member.Status.VALID, Profile.UNKNOWN);
        int ringSize = in.smallVarint();
        if (!Ring.isSize(ringSize)) throw new MalformedException("a ring has the size " + ringSize);
        ClusterState state = new ClusterState(clusterId, 0, 1, new Membership(founder, ringSize), Catalog.INITIAL);
        for (Bytes entry : entries.subList(1, entries.size())) state = apply(state, entry);
        return state;
    }

    static void encode(List<Bytes> entries, Encoder out) {
        out.list(entries, (entry, to) -> to.bytes(entry));
    }

    static List<Bytes> decode(Decoder in) {
        return in.list(Decoder::bytes);
    }
}
