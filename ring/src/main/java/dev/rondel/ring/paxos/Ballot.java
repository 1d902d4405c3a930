package dev.rondel.ring.paxos;

import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;

/** Orders attempts to decide a register. No two attempts may share one, so {@code nonce} is drawn at random. */
public record Ballot(long round, long nonce) {
    static final Ballot NONE = new Ballot(0, 0);

    public boolean isAbove(Ballot other) {
        return round != other.round ? round > other.round : nonce > other.nonce;
    }

    static Ballot decode(Decoder in) {
        return new Ballot(in.varint(), in.fixed64());
    }

    void encode(Encoder out) {
        out.varint(round).fixed64(nonce);
    }
}
