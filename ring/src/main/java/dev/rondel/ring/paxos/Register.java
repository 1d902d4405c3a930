package dev.rondel.ring.paxos;

import dev.rondel.crdt.codec.Bytes;
import dev.rondel.crdt.codec.Decoder;
import dev.rondel.crdt.codec.Encoder;
import org.jspecify.annotations.Nullable;

/**
 * One acceptor's part of a single-decree Paxos register (Lamport, "Paxos Made Simple").
 *
 * <p>An acceptor answers every request with its whole register, and only once that is durable.
 */
public record Register(
        Ballot promised, Ballot accepted, @Nullable Bytes value) {
    public static final Register EMPTY = new Register(Ballot.NONE, Ballot.NONE, null);

    /** Equal to this register if the request is outdated or a repeat. */
    public Register after(Request request) {
        if (promised.isAbove(request.ballot())) return this;
        if (request.value() == null) return new Register(request.ballot(), accepted, value);
        return new Register(request.ballot(), request.ballot(), request.value());
    }

    public static Register decode(Decoder in) {
        return new Register(Ballot.decode(in), Ballot.decode(in), in.optionalBytes());
    }

    public void encode(Encoder out) {
        promised.encode(out);
        accepted.encode(out);
        out.optionalBytes(value);
    }
}
