package dev.rondel.ring.paxos;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import org.jspecify.annotations.Nullable;

/** What a proposer asks of an acceptor: to promise the ballot or, given a value, to accept it. */
public record Request(Ballot ballot, @Nullable Bytes value) {
    public static Request decode(Decoder in) {
        return new Request(Ballot.decode(in), in.optionalBytes());
    }

    public void encode(Encoder out) {
        ballot.encode(out);
        out.optionalBytes(value);
    }
}
