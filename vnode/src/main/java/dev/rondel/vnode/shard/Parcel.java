package dev.rondel.vnode.shard;

import dev.rondel.crdt.Annex;
import dev.rondel.crdt.CausalContext;
import dev.rondel.crdt.Delta;
import dev.rondel.crdt.Dot;
import dev.rondel.crdt.Effect;
import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/**
 * One shard's part of a spanning update. The update's home shard keeps a parcel for every part, so that it can be
 * finished, and shown whole meanwhile, by whoever finds them.
 *
 * @param delta encoded; in the home's own parcel it lacks the parcels, so that one is only ever read, never delivered
 */
record Parcel(int shard, Bytes delta) {
    static final Annex ANNEX = new Annex(1);

    static Parcel of(Annex.Note note) {
        return new Parcel(note.name().at(0), note.payload());
    }

    /** The lowest name of any parcel for the shard. */
    static Bytes firstFor(int shard) {
        return Bytes.EMPTY.append(shard);
    }

    Dot dot() {
        return Delta.dotOf(delta);
    }

    Effect write() {
        Encoder name = new Encoder().raw(firstFor(shard));
        dot().encode(name);
        return ANNEX.write(name.toBytes(), CausalContext.EMPTY, delta);
    }

    void encode(Encoder out) {
        out.u8(shard).bytes(delta);
    }

    static Parcel decode(Decoder in) {
        return new Parcel(in.u8(), in.bytes());
    }
}
